# Runs before every tool call, so only the call of one of this plugin's guarded agents pays for starting Python.
# Quotes inside a JSON string are escaped, so no tool's text can pass for the key.
event=$(command -p cat)  # whatever the PATH, since an unread event would let the call through
for agent in planner judge analyst statistician data-engineer business-analyst; do
  case $event in
    *"\"agent_type\":\"truelift:$agent\""* | *"\"agent_type\": \"truelift:$agent\""*)
      printf '%s' "$event" | python3 -I -S "${0%/*}/blind.py" && exit 0
      # Only exit 2 blocks the call, so a crash or a missing python3 has to end in it too.
      echo "truelift keeps the $agent blind, and did not allow this call." >&2
      exit 2
      ;;
  esac
done
