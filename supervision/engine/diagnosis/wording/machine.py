"""The agent's program is missing, or the machine won't let it work."""

_AGENT = (
    r"(?<![.-])(?<!model ')(?<!model \")(?<!model )(?<!agent ')"
    r"(?:claude(?:-code|-agent)?|codex|gemini(?:-cli)?|copilot|opencode|deepseek|dsh|aider|ollama"
    r"|node(?:js)?|npx|bunx?)(?:-acp)?(?:\.(?:exe|cmd|ps1|js))?(?![\w/\\-]|\.\w)"
)
_QUOTE = "['\"`‘“”«»]?"
_FOLDER = r"(?:\S{0,200}[/\\])?"
_PACKAGE = (
    r"(?:@anthropic-ai|@openai|@google|@github|@zed-industries|@agentclientprotocol|@deepseek|opencode-)"
)
_NATIVE = r"(?:native|platform(?:-specific)?) (?:cli )?(?:binary|binding|module|addon|package)"
_TOOL = (
    r"(?:rg|ripgrep|gh|git|grep|jq|make|docker|podman|pytest|cargo|go|xdg-open|pbcopy|which|ps|pgrep|uvx?)"
)
# What sh, cmd and PowerShell say after a program's name, in the commonest languages.
_NOT_FOUND = (
    r"(?:command )?not found|no such file|executable file not found|cannot execute: required file"
    r"|is not recognized as|(?:commande )?introuvable|n'est pas reconnu|aucun fichier ou dossier"
    r"|(?:befehl|kommando|datei oder verzeichnis) nicht gefunden|ist entweder falsch geschrieben"
    r"|wurde nicht als name|orden no encontrada|no se encontr|no se reconoce|no existe el (?:archivo|fichero)"
    r"|comando n[ãao]\w{0,2} |n[ãa]o [ée] reconhecido|non è riconosciuto|nie znaleziono"
    r"|opdracht niet gevonden"
    r"|komut (?:bulunamadı|yok)|команда не найдена|не является внутренней|не распознано"
    r"|未找到命令|找不到命令|没有那个文件|不是内部或外部命令|不是內部或外部命令|项识别为"
    r"|コマンドが見つかりません|は、(?:内部コマンド|コマンドレット)|명령(?:어)?[을를] 찾을 수 없"
    r"|은\(는\) 내부 또는"
)

MISSING_PROGRAM = (
    rf"{_AGENT}{_QUOTE} ?[:：]? ?(?:error=2, )?(?:{_NOT_FOUND})|which: no {_AGENT}",
    rf"{_AGENT}{_QUOTE}(?: code)?(?: cli)?(?: native)?(?: executable| binary| command)?(?: was| is)? "
    r"(?:not (?:found|installed|detected)|not (?:on|in) (?:your |the )?\$?PATH|ENOENT|could not be found)",
    rf"{_AGENT}(?: code)?(?: native)? (?:executable|binary) (?:is )?(?:missing|does not exist)",
    rf"{_AGENT}: \S{{1,200}}: bad interpreter",
    r"(?:command not found|unknown command|no such file or directory"
    r"|(?:executable|binary) not found[^:]{0,12}):? "
    rf"{_QUOTE}{_FOLDER}{_AGENT}",
    rf"ENOENT[a-z_:, ]{{0,40}}spawn\w{{0,4}} {_QUOTE}{_FOLDER}{_AGENT}",
    rf"spawn\w{{0,4}} \S{{0,200}}(?:{_PACKAGE}|claude/versions)\S{{0,200}}(?<!rg)(?<!rg\.exe) ENOENT",
    rf"(?:cannot|could not|couldn't|unable to|failed to) (?:find|locate) (?:the )?"
    rf"(?:github )?{_QUOTE}{_AGENT}",
    rf"{_AGENT}(?:\W{{1,2}} is not installed|:String\) \[\], CommandNotFound)",
    rf"{_AGENT}: (?:\[WinError 2\]|the system cannot find)|(?:未找到|找不到) ?{_AGENT}",
    rf"no (?:preset )?version (?:is set|installed) for (?:command|shim:) {_AGENT}",
    r"postinstall (?:script )?(?:was|did) not run",
    rf"{_NATIVE}.{{0,40}}(?:not (?:installed|found)|missing)|missing optional dependency",
    rf"(?:no|missing|(?:cannot|could not|failed to|unable to) (?:find|load|locate)(?: the)?) {_NATIVE}",
    r"failed to install the right version|could not determine executable to run|CLINotFoundError",
    rf"(?:cannot|could not) find (?:module|package|the) {_QUOTE}[^'\"]{{0,200}}{_PACKAGE}",
    rf"cannot find package \S{{1,80}} imported from \S{{0,200}}{_PACKAGE}",
    rf"failed to (?:locate|resolve) {_PACKAGE}\S{{1,80}} (?:binary|package)",
)
SOME_PROGRAM_MISSING = (
    # It may be one of the agent's tools that is missing.
    r"program not found|sh\.exe' is not recognized|unsupported platform: ",
    rf"exit (?:status|code):? 127\W{{1,4}}{_AGENT}",
    # In any other language, a shell's complaint still has its shape.
    rf"(?:ba|z|da|k)?sh: (?:\w{{1,12}} \d{{1,4}}: )?{_AGENT}: [^/]{{5,40}}$",
    rf"{_AGENT}['\"] .{{0,40}}\b(?:intern|wewn|vnitř|внутр)|{_AGENT} ?: .{{0,120}}cmdlet",
)
MISSING_TOOL = (
    rf"(?:spawn\w{{0,4}} {_QUOTE}{_FOLDER}|not found: ){_TOOL}\b|{_TOOL}: (?:command |program )?not found",
)

ROOT = (r"cannot be used with root|(?:cannot|can't|must not|refus\w{1,3} to) (?:be )?run(?:ning)? as root",)
UNTRUSTED_FOLDER = (r"not (?:inside|running in) a trusted (?:directory|folder)|FatalUntrustedWorkspace",)
FULL_DISK = (r"no space left on device|disk quota exceeded|EDQUOT|database or disk is full",)
REFUSED = (
    r"(?:EACCES|EPERM|EROFS)\b|operation not permitted|read-?only (?:file ?system|database)",
    r"permission denied(?! on (?:resource|project))(?!.{0,40}(?:publickey|40[13]\b))|access is denied",
    r"(?-i:PermissionError|kind: PermissionDenied)|os error (?:1|5|13|30|740|1260|10013)\)"
    r"|requires elevation",
    r"keine berechtigung|zugriff verweigert|permission non accordée|accès refusé|permiso denegado"
    r"|acceso denegado",
    r"permissão negada|acesso negado|отказано в доступе|权限不够|拒绝访问|許可がありません|アクセスが拒否",
    r"SQLITE_(?:READONLY|PERM)|mode (?:is|was|has been) disabled by (?:[\w']{1,20} ){0,2}"
    r"(?:policy|admin|settings)",
    r"forbidden by its access permissions|(?:directory|folder) is not writable",
    r"insufficient permissions to (?:write|create|open)|error: AccessDenied\b"
    r"|directory \S{1,200} is owned by",
    r"failed to map segment from shared object|noexec",
    r"running scripts is disabled|禁止运行脚本|about_Execution_Policies|execution[ _]?polic(?:y|ies)"
    r"|PSSecurityException|is not digitally signed",
    r"blocked by (?:group policy|your (?:system )?administrator|your organization's device)",
    r"application control policy|developer cannot be verified|contains (?:malware|a virus)",
)
_SANDBOX = r"(?:sandbox(?:ing)?|landlock|seccomp|seatbelt|bubblewrap|bwrap)(?![/.:_-]\w| mode| must)"
SANDBOX = (
    r"(?:bwrap|sandbox-exec|apply-seccomp|windows sandbox): |sandbox_(?:apply|init)|LandlockRestrict"
    r"|FatalSandboxError",
    rf"{_SANDBOX}:?(?: [\w-]{{1,20}}){{0,3}} "
    rf"(?:fail(?:ed|ure)|error|unavailable|unsupported|could not|missing"
    r"|not (?:available|supported|able|installed|provided))",
    rf"(?:error [a-z]{{2,12}}ing|(?:failed|unable) to \w{{3,12}}|missing)"
    rf"(?: \w{{1,20}}){{0,3}} {_SANDBOX}",
    r"sandbox image.{0,120}(?:missing|could not be pulled)|CreateProcess(?:AsUser|WithLogon)W failed",
    r"no permissions to create (?:a )?new namespace",
)
