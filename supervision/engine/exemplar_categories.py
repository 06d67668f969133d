"""The kinds of code that have exemplars: the common ones, and those that zqk.toml declares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from supervision.engine import settings


@dataclass(frozen=True)
class Category:
    name: str
    keywords: tuple[str, ...]  # in a task that calls for this kind of code
    path_words: frozenset[str] = frozenset()  # in the names of files and folders that hold it
    signs: tuple[str, ...] = ()  # in the code itself, letter for letter
    paths: tuple[str, ...] = ()  # declared; without any, the repository's files are ranked

    @property
    def is_tests(self) -> bool:
        return self.name.casefold() == "tests"


def _category(name: str, *, keywords: str, path_words: str, signs: str) -> Category:
    return Category(
        name, tuple(keywords.split(", ")), frozenset(path_words.split()), tuple(signs.split(" | "))
    )


# Where a task fits several equally, the first wins: most tasks ask for tests too, so those come last.
CATEGORIES = (
    _category(
        "http-middleware",
        keywords="middleware, http middleware, interceptor, request filter, cors, csrf, every request",
        path_words="middleware middlewares interceptor interceptors filter",
        signs="get_response | def __call__(self, request | def middleware( | call_next | process_request"
        " | self.app( | scope, receive, send | environ, start_response | next http.Handler"
        " | ) http.Handler { | .ServeHTTP(w | c.Next() | gin.HandlerFunc { | res, next) | next() | next(err"
        " | NextFunction | FilterChain | .doFilter( | next.run( | next: Next | Middleware",
    ),
    _category(
        "cli",
        keywords="cli, subcommand, command line, commandline, cli command, cli flag, new command, new flag,"
        " add a command, add a flag, add an option, management command, argparse, cobra",
        path_words="cli cmd cmds command commands bin",
        signs="argparse | ArgumentParser( | .add_argument( | .parse_args( | .add_parser( | BaseCommand"
        " | def handle(self | @click. | click.echo( | .command( | typer. | help= | cobra.Command | .Flags()"
        " | RunE: | .AddCommand( | flag.Parse() | flag.String | flag.Bool | cli.Command | commander | yargs"
        " | .option( | process.argv | parseArgs( | clap:: | #[arg( | #[command( | picocli | @Option(",
    ),
    _category(
        "migration",
        keywords="migration, schema change, new column, add a column, alembic",
        path_words="migration migrations migrate versions",
        signs="migrations.Migration | operations = [ | migrations.AddField | def upgrade( | def downgrade("
        " | op.add_column | ALTER TABLE | CREATE TABLE | up(knex | down(knex | exports.up | exports.down"
        " | knex.schema | queryInterface | ActiveRecord::Migration | def change",
    ),
    _category(
        "api",
        keywords="api, endpoint, http handler, http route, api route, new route, add a route, rest api,"
        " controller, webhook",
        path_words="api apis routes route router routers handler handlers controller controllers views "
        "endpoints",
        signs="@app.get( | @app.post( | @app.route( | @router. | @api. | .route( | APIRouter | APIView"
        " | JsonResponse | jsonify( | Response( | Response.json( | (self, request | def get( | def post("
        " | http.ResponseWriter | *http.Request | HandleFunc( | http.Status | json.NewEncoder(w | gin.Context"
        " | router.get( | router.post( | app.get( | app.post( | (req, res | res.json( | res.status("
        " | @RestController | @GetMapping | @PostMapping | ResponseEntity | IntoResponse | StatusCode::",
    ),
    _category(
        "storage",
        keywords="storage, database, sql, sqlite, postgres, postgresql, persist, persistence, db, orm, dao",
        path_words="storage store stores repository repositories db database dao models model persistence",
        signs="SELECT  | INSERT INTO | DELETE FROM | .execute( | .commit() | .fetchone( | sqlite3 | "
        "sqlalchemy | models.Model | models.CharField | models.ForeignKey | .objects. | session.add( | "
        "database/sql | .QueryRow | .Exec( | .Scan(& | gorm. | os.WriteFile( | os.ReadFile( | json.dump | "
        ".write_text( | .read_text( | prisma. | knex | .findOne( | .query( | JpaRepository | @Entity | "
        "sqlx:: | diesel::",
    ),
    _category(
        "background-job",
        keywords="background job, background task, celery, cron job, scheduled job, periodic task, job queue",
        path_words="tasks jobs job worker workers queue cron",
        signs="@shared_task | @app.task | celery | .delay( | .apply_async( | dramatiq | .enqueue( | bullmq"
        " | new Worker( | .addJob( | time.NewTicker( | ticker.C | asynq. | @Scheduled | def perform",
    ),
    _category(
        "ui-component",
        keywords="ui component, react, vue, svelte, widget, modal, button, frontend",
        path_words="component components ui widgets",
        signs="useState( | useEffect( | className= | onClick= | Props | from 'react' | from \"react\""
        " | <template> | defineProps | <script | @Component( | on:click",
    ),
    _category(
        "tests",
        keywords="add test, add a test, write test, write a test, unit test, integration test, regression "
        "test, new test, test coverage, missing test, with test",
        path_words="test tests spec",
        signs="def test_ |     assert  | pytest. | self.assert | TestCase | func Test | t.Run( | t.Errorf("
        " | t.Fatal | require.NoError | describe( |  it( | test( | expect( | assert. | #[test] | assert_eq!"
        " | @Test | assertEquals( | assertThat(",
    ),
)


def registry(declared: Sequence[settings.Exemplar]) -> list[Category]:
    """The declared categories, then the other common ones. Declaring a common one adds to its keywords."""
    common = {category.name: category for category in CATEGORIES}
    own = []
    for entry in declared:
        base = common.pop("-".join(entry.category.casefold().split()), Category(entry.category, ()))
        keywords = tuple(dict.fromkeys((*entry.keywords, *(base.keywords or (entry.category,)))))
        own.append(replace(base, name=entry.category, keywords=keywords, paths=entry.paths))
    return [*own, *common.values()]
