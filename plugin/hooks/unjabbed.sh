# Runs before every shell command, so Python starts only for one that may name a file, in a project that has a skill
# folder. It never blocks.
event=$(cat)
case ${event#*'"tool_input"'} in
  *.[A-Za-z]*) ;;
  *) exit 0 ;;
esac
project=${CLAUDE_PROJECT_DIR:-.}
set --
for state in "$project"/.claude/skills/*/history/state.json "$project"/*/history/state.json \
  "$project"/*/skill/history/state.json; do
  [ -f "$state" ] && set -- "$@" "${state%/history/state.json}"
done
[ $# -gt 0 ] && printf '%s' "$event" | python3 -I -S "${0%/*}/unjabbed.py" "$@" 2>/dev/null
exit 0
