"""The wait or reset time that an error states. An agent's own backoff ("Retrying in 5s") is neither."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_LONGEST = timedelta(days=400)
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_PART = (
    r"(\d{1,9}(?:\.\d+)?|\ban?(?= )|\bone(?= )) ?(?:more )?"
    r"(ms|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)"
    r"(?![a-z])"
)
_AGAIN = (
    r"(?:try(?: your request)? again|retry|resets?|wait|available(?: again)?"
    r"|refresh(?:es|ed)?|renews?|regain access|until)"
)
_LENGTH = re.compile(
    rf"(?!(?<=will )retry)(?:\b{_AGAIN}(?: in| after| for)?|retry[ _-]?(?:delay|after)"
    rf"|reset_?delay|reset-(?:requests|tokens))[\"': =]{{1,5}}"
    rf"(?:about |approximately |at least |~)?(?P<length>(?:{_PART}(?:,? and |,? )?)+)",
    re.IGNORECASE,
)
_NUMBER_FIELD = re.compile(
    r"(?:retry[ _-]?after|resets?_?(?:in|after)(?=_?sec)|retry_?delay(?=_?ms))[ _-]?"
    r"(?:(?P<ms>ms)|sec(?:ond)?s)?"
    r"[\"': =]{1,5}(?P<number>\d{1,9}(?:\.\d+)?)(?![\d:-])",
    re.IGNORECASE,
)
_EPOCH = re.compile(
    r"(?:limit reached ?\||resets?(?:[ _]?at|_?time)?[\"': =]{1,5})(\d{13}|\d{10})\b", re.IGNORECASE
)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_MOMENT = re.compile(
    rf"(?:{_AGAIN}|reset_?(?:at|time(?:stamp)?)|resets_?at|retry-after)(?: at| on| after)?[\"': =]{{1,5}}"
    rf"(?:(?P<weekday>today|tomorrow|{'|'.join(_WEEKDAYS)})[a-z]*,? (?:at )?)?"
    r"(?:(?P<iso>\d{4}-\d\d-\d\d)(?:T| at | )"
    rf"|(?P<date>{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? {_MONTH})(?:,? (?P<year>\d{{4}}))?,? (?:at )?)?"
    r"(?P<hour>\d\d?)(?=:\d\d| ?[ap]\.?m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)? ?"
    r"(?P<half>[ap]\.?m\b\.?)?"
    r" ?\(?(?P<zone>(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|[a-z]+(?:/[\w+-]+){1,2}|(?-i:[A-Z]{2,4}|Z)\b)?",
    re.IGNORECASE,
)
# Codex's wording. It prints the machine's own time, which is `now`'s zone.
_LOCAL_TIME = re.compile(r"try again at", re.IGNORECASE)
# Only the abbreviations that name one offset: CST and IST name several.
_ZONE_HOURS = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "PST": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "CDT": -5,
    "EST": -5,
    "EDT": -4,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "KST": 9,
    "SGT": 8,
    "HKT": 8,
    "AEST": 10,
    "AEDT": 11,
}
_ZONE_NAMES = {"PT": "America/Los_Angeles", "ET": "America/New_York"}


def stated_wait(text: str) -> float | None:
    """The seconds that the text says to wait."""
    if found := _LENGTH.search(text):
        parts = re.findall(_PART, found["length"].lower())
        seconds = sum(_amount(amount) * _unit(unit) for amount, unit in parts)
    elif found := _NUMBER_FIELD.search(text):
        seconds = float(found["number"]) / (1000 if found["ms"] else 1)
    else:
        return None
    return round(seconds, 6) if seconds < _LONGEST.total_seconds() else None


def stated_reset(text: str, now: datetime) -> datetime | None:
    """The moment that the text says a limit ends. A time with no zone is uncertain, and gives none."""
    if found := _EPOCH.search(text):
        return from_epoch(int(found[1]), now)
    found = _MOMENT.search(text.replace("midnight", "12am").replace(" noon", " 12pm"))
    if not (found and (found["zone"] or _LOCAL_TIME.match(found[0]))):
        return None
    try:
        return _plausible(_moment(found, now), now)
    except (ValueError, KeyError, OSError, OverflowError):  # no such date or zone
        return None


def from_epoch(number: float, now: datetime) -> datetime | None:
    seconds = number / 1000 if number > 1e11 else number
    return _plausible(datetime.fromtimestamp(min(seconds, 1e11), UTC), now)


def _plausible(moment: datetime, now: datetime) -> datetime | None:
    return moment.astimezone(UTC) if abs(moment - now) < _LONGEST else None


def _amount(spelled: str) -> float:
    return float(spelled) if spelled[0].isdigit() else 1


def _unit(spelled: str) -> float:
    return _UNITS.get(spelled[:3]) or _UNITS[spelled[0]]


def _moment(found: re.Match[str], now: datetime) -> datetime:
    local_now = now.astimezone(_zone(found["zone"]) if found["zone"] else now.tzinfo)
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"][0] in "pP" else 0)
    today = local_now.replace(
        hour=hour, minute=int(found["minute"] or 0), second=int(found["second"] or 0), microsecond=0
    )
    if found["iso"]:
        year, month, day = map(int, found["iso"].split("-"))
        return today.replace(year=year, month=month, day=day)
    if found["date"]:
        return _on_date(today, found["date"].lower(), found["year"])
    return _next(today, (found["weekday"] or "").lower(), local_now)


def _on_date(today: datetime, date: str, year: str | None) -> datetime:
    month = next(number for number, name in enumerate(_MONTHS, 1) if name in date)
    day = int(re.sub(r"\D", "", date))
    next_year = month < today.month - 1  # "Jan 2", said in December
    return today.replace(year=int(year) if year else today.year + next_year, month=month, day=day)


def _next(today: datetime, weekday: str, now: datetime) -> datetime:
    """The next time that the clock shows this. Days are added on the wall clock, across summer time."""
    if weekday in ("today", "tomorrow"):
        return today + timedelta(days=weekday == "tomorrow")
    moment = today + timedelta(days=(_WEEKDAYS.index(weekday) - today.weekday()) % 7 if weekday else 0)
    # Times are printed without their seconds, so one in the current minute is now, not tomorrow.
    has_passed = moment + timedelta(minutes=1) <= now
    return moment + timedelta(days=7 if weekday else 1) if has_passed else moment


def _zone(name: str) -> tzinfo:
    if name in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[name]))
    if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?", name):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    return ZoneInfo(_ZONE_NAMES.get(name, name))
