# Runs before every shell command, so Python starts only in a project that has a skill folder. It never blocks.
project=${CLAUDE_PROJECT_DIR:-.}
set --
for state in "$project"/.claude/skills/*/history/state.json "$project"/*/history/state.json \
  "$project"/*/skill/history/state.json; do
  [ -f "$state" ] && set -- "$@" "${state%/history/state.json}"
done
if [ $# -gt 0 ]; then
  python3 -I -S "${0%/*}/unjabbed.py" "$@" 2>/dev/null
else
  cat >/dev/null
fi
exit 0
