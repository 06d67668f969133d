"""The kinds of code that have exemplars: the common ones, and those that zqk.toml declares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from supervision.engine.settings import ExemplarSettings


@dataclass(frozen=True)
class Category:
    name: str
    keywords: tuple[str, ...]  # in a task that calls for this kind of code
    path_words: frozenset[str] = frozenset()  # in the names of files and folders that hold it
    proofs: tuple[str, ...] = ()  # letter for letter in such code, and hardly anywhere else
    hints: tuple[str, ...] = ()  # in such code, and in other code too
    paths: tuple[str, ...] = ()  # declared; without any, the repository's files are ranked

    @property
    def is_tests(self) -> bool:
        return self.name.casefold() == "tests"


def _category(name: str, *, keywords: str, path_words: str, proofs: str, hints: str) -> Category:
    return Category(
        name,
        tuple(keywords.split(", ")),
        frozenset(path_words.split()),
        tuple(proofs.split(" | ")),
        tuple(hints.split(" | ")),
    )


# Where a task fits several equally, the first wins.
CATEGORIES = (
    _category(
        "http-middleware",
        keywords="middleware, http middleware, interceptor, request filter, cors, csrf, every request",
        path_words="middleware middlewares interceptor interceptors filter",
        proofs="get_response( | def __call__(self, request | call_next( | def process_request("
        " | def process_response( | scope, receive, send) | environ, start_response) | next http.Handler"
        " | next.ServeHTTP( | c.Next() | ctx.Next() | res, next) | NextFunction | .doFilter( | next.run(",
        hints="def middleware( | self.app( | ) http.Handler { | .ServeHTTP(w | gin.HandlerFunc { | next()"
        " | next(err | FilterChain | next: Next | Middleware | middleware(",
    ),
    _category(
        "cli",
        keywords="cli, subcommand, command line, commandline, cli command, cli flag, new command, new flag,"
        " add a command, add a flag, add an option, management command, argparse, cobra",
        path_words="cli cmd cmds command commands subcommands bin",
        proofs=".add_argument( | .add_parser( | .add_option( | (BaseCommand) | extends BaseCommand"
        " | @click.command | @click.option | @click.argument | typer.Option | typer.Argument | @app.command("
        " | cobra.Command{ | .Command{ | flag.String | flag.Bool | flag.Int | process.argv | parseArgs("
        " | program.command( | program.option( | yargs( | #[arg( | #[command( | @Option( | @Command(",
        hints="argparse | ArgumentParser( | .parse_args( | def handle(self | click.echo( | .command( | help="
        " | .Flags() | RunE: | .AddCommand( | flag.Parse() | commander | .option( | clap:: | picocli"
        " | usage | Usage | description = | exec (args | args []string",
    ),
    _category(
        "migration",
        keywords="migration, schema change, new column, add a column, alembic",
        path_words="migration migrations migrate versions",
        proofs="(migrations.Migration) | def upgrade( | up(knex | exports.up | queryInterface."
        " | ActiveRecord::Migration | implements MigrationInterface",
        hints="operations = [ | migrations.AddField | def downgrade( | op.add_column | ALTER TABLE"
        " | CREATE TABLE | down(knex | exports.down | knex.schema | def change",
    ),
    _category(
        "api",
        keywords="api, endpoint, http handler, http route, api route, new route, add a route, rest api,"
        " controller, webhook",
        path_words="api apis routes route router routers handler handlers controller controllers view views"
        " endpoints",
        proofs="@app.get( | @app.post( | @router. | @api. | .route(\" | .route(' | APIView) | ViewSet)"
        " | JsonResponse( | jsonify( | Response.json( | def get(self, request | def post(self, request"
        " | w http.ResponseWriter | *gin.Context) | echo.Context) | router.get( | router.post( | res.json("
        " | res.status( | @RestController | @GetMapping | @PostMapping | IntoResponse",
        hints="APIRouter | Response( | (request | (self, request | *http.Request | HandleFunc( | http.Status"
        " | json.NewEncoder(w | .JSON( | app.get( | app.post( | (req, res | ResponseEntity | StatusCode::",
    ),
    _category(
        "storage",
        keywords="storage, database, sql, sqlite, postgres, postgresql, persist, persistence, db, orm, dao",
        path_words="storage store stores repository repositories db database dao models model persistence",
        proofs="SELECT  | INSERT INTO | DELETE FROM | .fetchone( | (models.Model) | session.add("
        ' | session.query( | .QueryRow | .Scan(& | gorm. | .Where(" | prisma. | knex( | .findOne('
        " | JpaRepository | @Entity | sqlx:: | diesel::",
        hints=".execute( | .commit() | sqlite3 | sqlalchemy | models.CharField | models.ForeignKey"
        " | .objects. | database/sql | .Exec( | os.WriteFile( | os.ReadFile( | json.dump | json.load"
        " | .write_text( | .read_text( | writeFile | readFile | .query(",
    ),
    _category(
        "background-job",
        keywords="background job, background task, celery, cron job, scheduled job, periodic task, job queue",
        path_words="tasks jobs job worker workers queue cron",
        proofs="@shared_task | @app.task | @dramatiq.actor | new Worker( | time.NewTicker( | *asynq.Task"
        " | @Scheduled | < ApplicationJob",
        hints="celery | .delay( | .apply_async( | dramatiq | .enqueue( | bullmq | .addJob( | ticker.C"
        " | def perform",
    ),
    _category(
        "ui-component",
        keywords="ui component, react, vue, svelte, widget, modal, button, frontend",
        path_words="component components ui widgets",
        proofs="useState( | className= | onClick= | <template> | defineProps | @Component( | on:click",
        hints="useEffect( | Props | from 'react' | from \"react\" | <script",
    ),
    _category(
        "tests",
        keywords="add test, add a test, write test, write a test, unit test, integration test, regression "
        "test, new test, test coverage, missing test, with test",
        path_words="test tests spec",
        proofs="def test_ | func Test | describe( | it(' | it(\" | test(' | test(\" | #[test] | @Test",
        hints="assert | pytest. | self.assert | TestCase | t.Run( | t.Errorf( | t.Fatal | require.NoError"
        " | expect( | assert_eq! | assertEquals( | assertThat(",
    ),
)


def registry(declared: Sequence[ExemplarSettings]) -> list[Category]:
    """The declared categories, then the other common ones. Declaring a common one adds to its keywords."""
    common = {category.name: category for category in CATEGORIES}
    own = []
    for entry in declared:
        base = common.pop("-".join(entry.category.casefold().split()), Category(entry.category, ()))
        keywords = tuple(dict.fromkeys((*entry.keywords, *(base.keywords or (entry.category,)))))
        own.append(replace(base, name=entry.category, keywords=keywords, paths=entry.paths))
    return [*own, *common.values()]
