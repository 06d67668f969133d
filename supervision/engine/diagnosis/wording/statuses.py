"""HTTP statuses, where they are called one: digits in ids, counts and stack lines are not."""

SERVER_STATUSES = "50[0-47]|52[0-9]|530"

_LABEL = (
    r"(?:status(?:[ _]?code)?|http(?:/[\d.]{1,3})?(?: ?status(?: ?code)?| error)?|\w{0,30}(?:error|exception)"
    r"(?: code)?|code|failed(?: with)?|rejected|returned|responded(?: with)?|response|received|got)"
)
_NOT_A_COUNT = r"(?![\w%-]|[.,:/]\d| ?(?:ms|s|tokens|bytes|chars|characters|lines|files|items|rows|tests)\b)"
_FAILURE = r"(?:failed|unable|error|cannot|could not)\b"


def status(codes: str) -> str:
    labelled = rf"{_LABEL}[\"']?[ :=(\[\"']{{1,4}}(?:{codes}){_NOT_A_COUNT}"
    after_a_failure = rf"{_FAILURE}[a-z ]{{1,50}}(?:: |\()(?:{codes})(?:$|[)\"]| [({{])"
    in_brackets = rf"(?<=\[)(?:{codes})\]: error"
    alone = rf"(?:^\W{{0,4}}|(?:message|details)\W{{3,5}})(?:{codes})"
    alone += r"(?:$|\W{0,2} (?:status code|[{<-]|(?-i:[A-Z][a-z])))"
    return f"(?:{labelled}|{after_a_failure}|{in_brackets}|{alone})"
