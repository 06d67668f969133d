"""The kinds of audit entry. Stored trails and users' filters hold these values, so none may change."""

from enum import StrEnum


class AuditKind(StrEnum):
    DECISION = "decision"

    RUN_STARTED = "run-started"
    RUN_RECONFIGURED = "run-reconfigured"
    RUN_WAITING = "run-waiting"
    RUN_NEEDS_PERSON = "run-needs-person"
    COMMITS_ADOPTED = "commits-adopted"
    STAGE_COMPLETED = "stage-completed"
    RUN_PUBLISHED = "run-published"
    RUN_COMPLETED = "run-completed"
    RUN_FAILED = "run-failed"
    RUN_OVER_BUDGET = "run-over-budget"
    RUN_CANCELLED = "run-cancelled"

    RUN_APPROVED = "run-approved"
    RUN_RETRIED = "run-retried"
    RUN_RESUMED = "run-resumed"
    RUN_TAKEN_OVER = "run-taken-over"
    RUN_GATES_ONLY = "run-gates-only"
    RUN_UPDATED = "run-updated"
    TASK_TICKED = "task-ticked"
    RUN_MERGED = "run-merged"
    RUN_DISCARDED = "run-discarded"

    MERGE_QUEUED = "merge-queued"
    MERGE_TAKEN_OUT = "merge-taken-out"
    MERGED_ANYWAY = "merged-anyway"

    ISSUE_TAKEN = "issue-taken"
    ISSUE_REFUSED = "issue-refused"
    ISSUE_STOPPED = "issue-stopped"
    ROUND_STARTED = "round-started"

    PERMISSION_GRANTED = "permission-granted"
    PERMISSION_DENIED = "permission-denied"

    QUESTION_ANSWERED = "question-answered"
    MESSAGE_SENT = "message-sent"
    MESSAGE_DELIVERED = "message-delivered"

    COMMENT_ADDED = "comment-added"
    COMMENT_DELETED = "comment-deleted"
    COMMENTS_SENT = "comments-sent"

    HYPOTHESIS_ADDED = "hypothesis-added"
    HYPOTHESIS_EDITED = "hypothesis-edited"
    HYPOTHESIS_STRUCK = "hypothesis-struck"
    HYPOTHESIS_RESTORED = "hypothesis-restored"

    PROJECT_ADDED = "project-added"
    PROJECT_MOVED = "project-moved"
    PROJECT_REMOVED = "project-removed"
    CHANGE_CREATED = "change-created"
    HARNESS_SAVED = "harness-saved"
    SETTINGS_SAVED = "settings-saved"

    GOAL_CHECK_ASKED = "goal-check-asked"
    GOAL_VALUE_SENT = "goal-value-sent"
    GOAL_TASK_CREATED = "goal-task-created"
    GOAL_TASK_MERGED = "goal-task-merged"
    GOAL_TASK_DONE = "goal-task-done"
    GOAL_TASK_DISCARDED = "goal-task-discarded"
    GOAL_TASK_WITHDRAWN = "goal-task-withdrawn"
    GOAL_OPEN_TASK = "goal-open-task"
    GOAL_COOLDOWN = "goal-cooldown"
    GOAL_MET = "goal-met"
    GOAL_PRIORITY_RAISED = "goal-priority-raised"
    GOAL_ESCALATED = "goal-escalated"
    GOAL_RESUMED = "goal-resumed"
    GOAL_ERROR = "goal-error"
    LESSON_ADDED = "lesson-added"
    LESSON_EDITED = "lesson-edited"
    LESSON_DELETED = "lesson-deleted"

    PERSON_ADDED = "person-added"
    PERSON_REMOVED = "person-removed"
    ROLE_CHANGED = "role-changed"
    PASSWORD_SET = "password-set"
    SIGN_IN_LINK_MADE = "sign-in-link-made"
    SIGN_IN_LINK_REVOKED = "sign-in-link-revoked"
    SIGNED_IN = "signed-in"
    SIGN_IN_THROTTLED = "sign-in-throttled"
    TOKEN_MADE = "token-made"
    TOKEN_REVOKED = "token-revoked"

    NOTIFICATION_TARGET_ADDED = "notification-target-added"
    NOTIFICATION_TARGET_TESTED = "notification-target-tested"
    NOTIFICATION_TARGET_REMOVED = "notification-target-removed"
    DIGEST_MADE = "digest-made"

    AGENT_CHECKED = "agent-checked"
    RESTORED = "restored"

    @property
    def verb(self) -> str:
        """The last word of the kind, which says what was done: "revoked" for `token-revoked`."""
        return self.rpartition("-")[2]
