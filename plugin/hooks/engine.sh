# Says how to install the engine, and only when one of this plugin's commands is typed without it.
case $(cat) in
  *'"/truelift:'*) command -v truelift >/dev/null && exit 0 ;;
  *) exit 0 ;;
esac
advice='The truelift engine is not on the PATH that Claude Code was started with. In a clone of the truelift'
advice="$advice repository run \`uv tool install .\` or \`pipx install .\`, then start Claude Code again."
printf '{"systemMessage": "%s", "hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "%s"}}\n' \
  "$advice" "$advice Tell the user this, and stop."
