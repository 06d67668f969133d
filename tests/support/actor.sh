# A scripted agent program. Each time it is started for a stage, it plays that stage's next step.
#
#     sh actor.sh FOLDER
#
# FOLDER/steps/STAGE.N is the shell script of turn N, and the last one repeats. Each prompt is saved in
# FOLDER. A step has $CHANGE (the change's folder) and $NOTES (FOLDER), and `tick` ticks every task.

tick() {
  sed '/Human-only/!s/\[ \]/[x]/' "$CHANGE/tasks.md" > "$CHANGE/tasks.md.new" &&
    mv "$CHANGE/tasks.md.new" "$CHANGE/tasks.md"
}

export NOTES="$1"
incoming=$(mktemp "$NOTES/incoming.XXXXXX")  # In the sandbox, agents that run at once have the same process id.
cat > "$incoming"

while IFS= read -r line; do
  case $line in '# Change `'*'`: '*) break ;; esac
done < "$incoming"
stage=${line##*: }
change=${line#*\`}
change=${change%\`*}
[ -n "$change" ] || { echo "The prompt names no change and stage." >&2; exit 64; }
export CHANGE="openspec/changes/$change"

turn=1
while [ -e "$NOTES/$change.$stage.$turn.prompt" ]; do turn=$((turn + 1)); done
mv "$incoming" "$NOTES/$change.$stage.$turn.prompt"

while [ "$turn" -gt 0 ] && [ ! -e "$NOTES/steps/$stage.$turn" ]; do turn=$((turn - 1)); done
if [ "$turn" = 0 ]; then
  echo Nothing to add.
else
  . "$NOTES/steps/$stage.$turn"
fi
