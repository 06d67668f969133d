"""The branch is the truth: a commit that a person puts on a run's branch becomes a part of the run."""

from dataclasses import asdict, dataclass

from supervision.engine.errors import Refused
from supervision.engine.text import counted, one_line
from supervision.models import Project, Run, RunDiff
from supervision.runs import config
from supervision.runs.audit import SUPERVISOR, record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.clean_gates import CleanGates, note_todays_gates
from supervision.runs.gate_trials import GateObserver
from supervision.runs.locking import locked
from supervision.workspace.git import hand_commits, plans
from supervision.workspace.git.diffs import diff
from supervision.workspace.git.repository import Repository, open_project
from supervision.workspace.git.run_branch import FORGES_TARGET, RunBranch


@dataclass(frozen=True)
class Adoption:
    """This is what the run becomes, now that its branch is at `tip`."""

    tip: str
    base: str
    hand_commits: list[dict[str, str]]
    news: str  # It is blank where the commits were ZQK's own, and only the record of them was lost.


def sync_with_branch(run_id: int) -> Run:
    """Returns the run, brought up to date with its branch and today's gates, unless a worker has it.

    Where the repository can't be read, the run is returned as it is stored.
    """
    return synced(Run.objects.select_related("project", "change").get(pk=run_id))


def synced(run: Run) -> Run:
    """Does the same for a run that is already loaded, at no cost where it has nothing to catch up with."""
    if not run.tree or run.disposition or run.state == Run.State.RUNNING:
        return run
    sync_project(run.project, only=run.pk)
    return Run.objects.select_related("project", "change").get(pk=run.pk)


def sync_project(project: Project, only: int | None = None, *, with_diffs: bool = True) -> None:
    """Does the same for each unmerged run of the project.

    A diff is outdated once the target starts or stops tracking plans. Without `with_diffs` it is left
    for whoever next looks at the run.
    """
    runs = project.runs.filter(disposition="").exclude(tree="").exclude(state=Run.State.RUNNING)
    unmerged = list(runs.filter(pk=only) if only else runs)
    if not unmerged:
        return
    try:
        repository = open_project(project.root)
        note_todays_gates(project, repository)
    except Refused:
        return
    keeps_plans: dict[tuple[str, bool | None], bool] = {}
    for run in unmerged:
        try:
            tip = repository.tip(run.branch)
            if tip and tip != run.tip and tip != last_seen_tip(run, config.branch_of(run, repository)):
                _adopt(run, config.branch_of(run, repository), tip)
            elif with_diffs and run.state == Run.State.COMPLETED:
                _renew_diff(run, repository, keeps_plans)
        except Refused:
            continue  # Its objects are gone, as in a fresh clone. An action on it says so.


def read_adoption(run: Run, branch: RunBranch, tip: str) -> Adoption:
    repository = branch.repository
    old_tip = last_seen_tip(run, branch)
    base = hand_commits.base_after(
        repository, run.base_commit, _target_or_none(run, repository), old_tip=old_tip, new_tip=tip
    )
    if run.issue_id and (target := branch.kept(FORGES_TARGET)):
        fork = repository.git.ask("merge-base", tip, target)
        base = fork if fork and not repository.is_ancestor(fork, base) else base
    if base != run.base_commit:
        branch.add_base(base)
    new = hand_commits.commits_by_hand(branch, old_tip=old_tip, new_tip=tip, base=base)
    commits = [each for each in run.hand_commits if repository.is_ancestor(each["commit"], tip)]
    commits += [{key: one_line(value) for key, value in asdict(commit).items()} for commit in new]
    if new:
        authors = ", ".join(dict.fromkeys(one_line(commit.author.partition(" <")[0]) for commit in new))
        news = f"{authors} put {counted(len(new), 'commit')} on {run.branch}, which is now at {tip[:10]}."
    elif tip != branch.kept("tip"):
        news = f"{run.branch} was moved by hand, from {old_tip[:10]} to {tip[:10]}."
    else:
        news = ""
    return Adoption(tip, base, commits, news)


def record_adoption(run: Run, adoption: Adoption) -> None:
    """The caller holds the run, and records its tree too."""
    run.tip = adoption.tip
    run.base_commit = adoption.base
    run.hand_commits = adoption.hand_commits
    if adoption.news:
        record_action(run, SUPERVISOR, AuditKind.COMMITS_ADOPTED, adoption.news, {"commit": adoption.tip})


def last_seen_tip(run: Run, branch: RunBranch) -> str:
    """Before its first commit, a run's branch is where it began, though it may have been updated since."""
    return run.tip or branch.kept("base") or run.base_commit


def diff_to_land(run: Run, repository: Repository, base: str, tree: str) -> RunDiff:
    """Returns what merging would add to the target: the run's own work, with its plans only if they land."""
    return diff_of(run, repository, base, _tree_to_land(run, repository, base, tree))


def _tree_to_land(run: Run, repository: Repository, base: str, tree: str) -> str:
    if _keeps_plans(run, repository, {}):
        return plans.without_ignored_plans(repository.git, tree, base, run.tip or base)
    return plans.with_plans_of(repository.git, tree, base)


def diff_of(run: Run, repository: Repository, base: str, tree: str) -> RunDiff:
    masker = config.masker_for(run.project, config.settings_of(run), repository)
    return RunDiff(run=run, base=base, tree=tree, patch=masker.mask(diff(repository, base, tree)))


def _renew_diff(run: Run, repository: Repository, keeps_plans: dict[tuple[str, bool | None], bool]) -> None:
    shows_plans = RunDiff.objects.filter(run=run, tree=run.tree).exists()
    if shows_plans == _keeps_plans(run, repository, keeps_plans):
        return
    tree = _tree_to_land(run, repository, run.base_commit, run.tree)
    if RunDiff.objects.filter(run=run, base=run.base_commit, tree=tree).exists():
        return
    landing = diff_of(run, repository, run.base_commit, tree)
    with locked(run.pk) as now:
        if (now.token, now.tip) == (run.token, run.tip):
            landing.save()


def _adopt(run: Run, branch: RunBranch, tip: str) -> None:
    repository = branch.repository
    if not branch.kept("tip"):
        return  # The name is now some other branch's.
    adoption = read_adoption(run, branch, tip)
    tree = hand_commits.carry_work_over(
        repository, run.tree, old_tip=last_seen_tip(run, branch), new_tip=tip
    ).tree
    branch.keep_tree(tree, f"on-{tip[:10]}")
    make_diff = diff_to_land if run.state == Run.State.COMPLETED else diff_of
    shown = make_diff(run, repository, adoption.base, tree)
    gates = CleanGates(run.project, config.settings_of(run), GateObserver(), repository)
    has_passed = bool(gates.settings.gates) and gates.has_passed(tree)
    with locked(run.pk) as now:
        if (now.token, now.tip, now.disposition) != (run.token, run.tip, ""):
            return
        record_adoption(now, adoption)
        now.tree = tree
        if has_passed:
            now.passed_tree = tree
            now.passed_recipes = list(gates.recipes.values())
        shown.save()
    branch.keep("tip", tip)


def _keeps_plans(run: Run, repository: Repository, answers: dict[tuple[str, bool | None], bool]) -> bool:
    """`answers` saves asking git again for each run with the same target."""
    setting = config.todays_settings(run).merge.keep_plans
    key = (run.base_commit if run.issue_id else run.base_branch, setting)
    if key not in answers:
        target = _target_or_none(run, repository)
        tip = repository.tip(target) if target else None
        answers[key] = plans.keeps_plans(repository.git, tip or run.base_commit, setting)
    return answers[key]


def _target_or_none(run: Run, repository: Repository) -> str | None:
    if run.issue_id:
        return None  # Its target is on the forge.
    try:
        return config.target_of(run, repository)
    except Refused:
        return None
