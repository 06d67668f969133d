from datetime import UTC, datetime

from supervision.engine.errors import Refused
from supervision.engine.text import one_line


def parse_now(text: str) -> datetime:
    """Parses the value of --now. A time with no offset is in UTC."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        raise Refused(f'--now "{one_line(text)}" is not a time. Write it as 2026-03-10T12:00:00Z.') from error
    if not 1970 <= moment.year < 9000:
        raise Refused(f'--now "{text}" is out of range. Give a time between the years 1970 and 9000.')
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
