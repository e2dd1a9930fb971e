"""Rarer ways to write a date, each with the repairs that turn it into a usual one."""

from core.table.notation.calendar import Respelling
from core.table.notation.spelling import Repair

MONTH = r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"  # noqa: E501
PLACE = r"(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Canada|Europe|Indian|Pacific|US)/[A-Za-z_/-]+"

_YEAR, _MM, _DD = r"((?:1[89]|20)\d\d)", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_M = r"(0?[1-9]|1[0-2])"
_TIME = r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?)"
_CTIME = r"^(?:[A-Z][a-z]{2},? )?([A-Z][a-z]{2}) +(\d{1,2}) (\d\d:\d\d:\d\d)"

# In German, Dutch, French, Spanish, Portuguese, Italian, the Nordic languages, Polish, Russian and Turkish.
_MONTH_NAMES = {
    "Jan": "januari?|jän(?:ner)?|janv(?:ier)?|ene(?:ro)?|gen(?:naio)?|janeiro|sty(?:czeń|cznia)?|янв(?:ар[ья])?|ocak",
    "Feb": "februari?|f[ée]v(?:r|rier|ereiro)?|febrero|febbraio|lut(?:y|ego)?|фев(?:р|рал[ья])?|şubat",
    "Mar": "mär(?:z)?|mrz|maart|mrt|mar(?:s|ts?|zo|ço|zec|ca)|мар(?:та?)?",
    "Apr": "avr(?:il)?|abr(?:il)?|aprile|kwi(?:ecień|etnia)?|апр(?:ел[ья])?|nisan",
    "May": "maio?|mei|mayo|mag(?:gio)?|maja?|ма[йя]|mayıs",
    "Jun": "junio?|juin|junho|giu(?:gno)?|cze(?:rwiec|rwca)?|июн[ья]?|haziran",
    "Jul": "julio?|juil(?:let)?|julho|lug(?:lio)?|lip(?:iec|ca)?|июл[ья]?|temmuz",
    "Aug": "august(?:us|i)|ao[uû]t|ago(?:sto)?|sie(?:rpień|rpnia)?|авг(?:уста?)?|ağustos",
    "Sep": "septi?embre|set(?:embro|tembre)?|wrz(?:esień|eśnia)?|сен(?:т|тябр[ья])?|eylül",
    "Oct": "okt(?:ober)?|oct[ou]bre|out(?:ubro)?|ott(?:obre)?|paź(?:dziernika?)?|окт(?:ябр[ья])?|ekim",
    "Nov": "novi?embr[eo]|lis(?:topada?)?|ноя(?:б|бр[ья])?|kasım",
    "Dec": "dez(?:ember|embro)?|des(?:ember)?|déc|d[ée]cembre|dic(?:i?embre)?|gru(?:dzień|dnia)?|дек(?:абр[ья])?|aralık",  # noqa: E501
}
_DATE_SPELLINGS: tuple[Repair, ...] = (
    ("[ \u00a0\u202f]+", " "),
    *((rf"(?i)(^|[\d ./-])(?:{names})\.?([\d ,./-]|$)", rf"\1{month}\2") for month, names in _MONTH_NAMES.items()),
    (r" (?:de|of|at|um|à|-) ", " "),
    (r"^1er ", "1 "),
    (r"(\d) ?(?:Uhr|г\.|r\.)$", r"\1"),
    (r"(\d) ?([AaPp])\. ?[Mm]\.", r"\1 \2M"),
    (r"^(\d{4})(?:년|\.) ?(\d{1,2})(?:월|\.) ?(\d{1,2})[일.]?( |$)", r"\1-\2-\3\4"),
    (r"^(\d{1,2}\. ?\d{1,2}\. ?\d{4})\.( |$)", r"\1\2"),
    (r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? (\d+[-/.]\d)", r"\1"),
    (rf"^{_YEAR}[-/ ]({MONTH})[-/ ](\d{{1,2}})( |$)", r"\3 \2 \1\4"),
    (rf"^({MONTH})[-/ ](\d{{1,2}})(?:[-/]|, )(\d{{4}}|\d\d)( |$)", r"\2 \1 \3\4"),
    (rf"^{_YEAR}:{_MM}:{_DD} ", r"\1-\2-\3 "),
    (rf"^{_YEAR}{_MM}{_DD}[T _](\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (rf"^{_YEAR}{_MM}{_DD}[T _](\d\d):?(\d\d)", r"\1-\2-\3 \4:\5"),
    (r"^\[?(\d{1,2}/?[A-Za-z]{3}/?\d{2,4}):(\d\d:[^\]]*)\]?$", r"\1 \2"),
    (rf"{_CTIME} (\d{{4}})$", r"\2 \1 \4 \3"),
    (r"^(\S{6,} \d{1,2})\.(\d\d)\.(\d\d)", r"\1:\2:\3"),
    (r"^(\S{6,} \d{1,2})[.h](\d\d)$", r"\1:\2"),
    (r"( \d{1,2}) ?([AaPp][Mm])$", r"\1:00 \2"),
    (r"(:\d\d:\d\d),(\d)", r"\1.\2"),
)

_OFFSETS = {
    "Z": "GMT|Etc/UTC|Etc/GMT", "+00:00": "WET", "+01:00": "CET|MEZ|BST|WEST|WAT", "+02:00": "CEST|MESZ|EET|SAST|CAT",
    "+03:00": "EEST|MSK|EAT", "+07:00": "WIB|ICT", "+08:00": "AWST|HKT|SGT", "+09:00": "JST|KST", "+09:30": "ACST",
    "+10:00": "AEST", "+10:30": "ACDT", "+11:00": "AEDT", "+12:00": "NZST", "+13:00": "NZDT", "-03:00": "BRT",
    "-04:00": "EDT", "-05:00": "EST|CDT", "-06:00": "CST|MDT", "-07:00": "MST|PDT", "-08:00": "PST|AKDT",
    "-09:00": "AKST", "-10:00": "HST",
}  # fmt: skip
_ZONE_NAMES: tuple[Repair, ...] = (
    (rf"{_CTIME} (\S+) (\d{{4}})$", r"\2 \1 \5 \3 \4"),
    (r"([+-]\d\d:?\d\d|Z) ?(?:\([^()]+\)|\[[\w/+-]+\]|[A-Z]{3,5})$", r"\1"),
    (rf"{_TIME} ?\(([\w/:+-]+)\)$", r"\1 \2"),
    (r"(?:GMT|UTC) ?\+(\d(?::?\d\d)?)$", r"+0\1"),
    (r"(?:GMT|UTC) ?[-−](\d(?::?\d\d)?)$", r"-0\1"),
    (r"(?:GMT|UTC) ?([+-]\d\d(?::?\d\d)?)$", r"\1"),
    (r"(?:GMT|UTC) ?−(\d\d(?::?\d\d)?)$", r"-\1"),
    *((rf"{_TIME} ?(?:{names})$", rf"\1 {offset}") for offset, names in _OFFSETS.items()),
)

_QUARTERS = {1: "01", 2: "04", 3: "07", 4: "10"}
_MONTHS: tuple[Repair, ...] = (
    (rf"^({MONTH})[-/ ]?['’]?(\d\d)$", r"1 \1 \2"),
    (rf"^(\d\d|{_YEAR})[-/ ]?({MONTH})$", r"1 \3 \1"),
    (rf"^({MONTH})(?:/|, )?{_YEAR}$", r"1 \1 \2"),
    (rf"^{_M}[-/]{_YEAR}$", r"\2-\1-01"),
    (rf"^{_YEAR}(?:[-/年]|[- ]?[Mm]|년 ?){_M}[月월]?$", r"\1-\2-01"),
    (rf"^([QqTK][1-4])[-/ ]?{_YEAR}$", r"\2\1"),
    (rf"^([1-4])[QT][-/ ]?{_YEAR}$", r"\2Q\1"),
    *((rf"^{_YEAR}[-/ :]?[QqTK]{quarter}$", rf"\1-{month}-01") for quarter, month in _QUARTERS.items()),
)

RESPELLINGS: dict[Respelling, tuple[Repair, ...]] = {
    "date_spellings": _DATE_SPELLINGS,
    "zone_names": _ZONE_NAMES,
    # These tell no one offset: IST is India's, Ireland's and Israel's.
    "places": ((rf"{_TIME} (?:{PLACE}|[A-Z]{{1,4}}T)$", r"\1"),),
    "short_dates": ((r"^(\d{1,2})\.(\d{1,2})\.(\d\d)([ ,]|$)", r"\1/\2/\3\4"),),
    "months": _MONTHS,
    "month_numbers": (
        (rf"^{_YEAR}\.?{_MM}(?:\.0)?$", r"\1-\2-01"),
        (rf"^{_M}\.{_YEAR}$", r"\2-\1-01"),
        (rf"^{_MM}/(69|[7-9]\d)$", r"19\2-\1-01"),
        (rf"^{_MM}/(\d\d)$", r"20\2-\1-01"),
    ),
}
"""In the order in which they apply. None changes the meaning of a usual date."""
