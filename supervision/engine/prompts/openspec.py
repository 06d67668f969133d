"""The parts of a prompt that come from OpenSpec's own files: spec deltas and the project's guidance."""

from collections.abc import Iterator, Sequence

from supervision.engine.prompts.brief import StageBrief
from supervision.engine.prompts.quoting import code, fenced, listing
from supervision.engine.stages import StageName
from supervision.engine.text import one_line, printable

DELTA_FORMAT = (
    "Where the change alters what the software does, also write a spec delta for each capability, as "
    "`specs/CAPABILITY/spec.md` in that folder, under the capability's name in `openspec/specs/` if it is "
    "there. A delta has sections headed `## ADDED Requirements`, `## MODIFIED Requirements` or "
    "`## REMOVED Requirements`. Each `### Requirement: NAME` in them has a sentence with SHALL and at "
    "least one `#### Scenario: NAME` with WHEN and THEN bullets. A modified requirement is given whole, and "
    "a removed one gives only its reason. Let the tasks deliver every requirement. A change with no delta "
    "needs the lines `schema: spec-driven` (or the project's own schema) and `skip_specs: true` in its "
    "`.openspec.yaml`; one with a delta must not skip specs."
)

_DELTA_CHARS = 60_000
_GUIDANCE_CHARS = 60_000  # OpenSpec takes 50 KB of context.
_LIST_TOKENS = 600
_USE_OF_DELTAS = {
    StageName.PROPOSE: "These are the requirements so far. Keep them in step with the rest of the plan.",
    StageName.REVIEW: "The tasks must deliver each of these requirements.",
    StageName.APPLY: (
        "Build each of these requirements and its scenarios, even where no task names it. They become the "
        "project's specs when the change is archived."
    ),
    StageName.VERIFY: (
        "Check each of these requirements and its scenarios against the code, because they become the "
        "project's specs when the change is archived. For one that isn't built, add an open task to "
        "`tasks.md`."
    ),
}


def spec_deltas(brief: StageBrief) -> Iterator[str]:
    """Yield the deltas that fit, and the paths of the others."""
    if not brief.spec_deltas:
        return
    use = _USE_OF_DELTAS[brief.stage]
    if brief.only_tasks:
        use = "These are the requirements of the whole change. Meet those that bear on your tasks."
    yield f"## Spec deltas\n\n{use}"
    room = 0 if brief.compact else _DELTA_CHARS
    left_out = []
    for name, text in brief.spec_deltas.items():
        path = f"{brief.folder.rstrip('/')}/{name}"
        if len(text) <= room and not brief.compact:
            room -= len(text)
            yield f"{code(one_line(path))}:\n\n{fenced(printable(text), 'markdown')}"
        else:
            left_out.append(path)
    if left_out:
        yield f"Read these deltas in their files:\n\n{listing(left_out, _LIST_TOKENS)}"


def project_guidance(brief: StageBrief) -> Iterator[str]:
    """Yield the context, and the rules for planning or the guidance for building."""
    guidance = brief.guidance
    lists: dict[str, Sequence[str]] = {"Guidance for building": guidance.apply}
    if brief.stage in (StageName.PROPOSE, StageName.REVIEW):
        lists = {f"Rules for {code(one_line(name))}": rules for name, rules in guidance.rules.items()}
    lists = {title: items for title, items in lists.items() if items}
    if not (guidance.problem or guidance.context or lists):
        return
    yield "## The project's guidance"
    size = len(guidance.context) + sum(len(item) for items in lists.values() for item in items)
    if brief.compact or size > _GUIDANCE_CHARS or guidance.problem:
        yield f"Read {code(guidance.path)}, and follow its context and the rules that bear on this stage."
        return
    if guidance.context:
        yield fenced(printable(guidance.context), "markdown")
    for title, items in lists.items():
        bullets = "\n".join(f"- {printable(item)}" for item in items)
        yield f"{title}:\n\n{fenced(bullets, 'markdown')}"
