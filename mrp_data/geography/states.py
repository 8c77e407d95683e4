"""The 50 US states and DC: postal codes, names, FIPS codes and Census Bureau regions."""

from typing import NamedTuple


class State(NamedTuple):
    postal: str
    name: str
    fips: str
    region: str


STATES = (
    State("AL", "Alabama", "01", "South"),
    State("AK", "Alaska", "02", "West"),
    State("AZ", "Arizona", "04", "West"),
    State("AR", "Arkansas", "05", "South"),
    State("CA", "California", "06", "West"),
    State("CO", "Colorado", "08", "West"),
    State("CT", "Connecticut", "09", "Northeast"),
    State("DE", "Delaware", "10", "South"),
    State("DC", "District of Columbia", "11", "South"),
    State("FL", "Florida", "12", "South"),
    State("GA", "Georgia", "13", "South"),
    State("HI", "Hawaii", "15", "West"),
    State("ID", "Idaho", "16", "West"),
    State("IL", "Illinois", "17", "Midwest"),
    State("IN", "Indiana", "18", "Midwest"),
    State("IA", "Iowa", "19", "Midwest"),
    State("KS", "Kansas", "20", "Midwest"),
    State("KY", "Kentucky", "21", "South"),
    State("LA", "Louisiana", "22", "South"),
    State("ME", "Maine", "23", "Northeast"),
    State("MD", "Maryland", "24", "South"),
    State("MA", "Massachusetts", "25", "Northeast"),
    State("MI", "Michigan", "26", "Midwest"),
    State("MN", "Minnesota", "27", "Midwest"),
    State("MS", "Mississippi", "28", "South"),
    State("MO", "Missouri", "29", "Midwest"),
    State("MT", "Montana", "30", "West"),
    State("NE", "Nebraska", "31", "Midwest"),
    State("NV", "Nevada", "32", "West"),
    State("NH", "New Hampshire", "33", "Northeast"),
    State("NJ", "New Jersey", "34", "Northeast"),
    State("NM", "New Mexico", "35", "West"),
    State("NY", "New York", "36", "Northeast"),
    State("NC", "North Carolina", "37", "South"),
    State("ND", "North Dakota", "38", "Midwest"),
    State("OH", "Ohio", "39", "Midwest"),
    State("OK", "Oklahoma", "40", "South"),
    State("OR", "Oregon", "41", "West"),
    State("PA", "Pennsylvania", "42", "Northeast"),
    State("RI", "Rhode Island", "44", "Northeast"),
    State("SC", "South Carolina", "45", "South"),
    State("SD", "South Dakota", "46", "Midwest"),
    State("TN", "Tennessee", "47", "South"),
    State("TX", "Texas", "48", "South"),
    State("UT", "Utah", "49", "West"),
    State("VT", "Vermont", "50", "Northeast"),
    State("VA", "Virginia", "51", "South"),
    State("WA", "Washington", "53", "West"),
    State("WV", "West Virginia", "54", "South"),
    State("WI", "Wisconsin", "55", "Midwest"),
    State("WY", "Wyoming", "56", "West"),
)

STATE_NAMES = {state.postal: state.name for state in STATES}
STATE_REGIONS = {state.postal: state.region for state in STATES}

_POSTAL_CODES = {
    spelling.casefold(): state.postal
    for state in STATES
    for spelling in (state.postal, state.name, state.fips, state.fips.lstrip("0"))
} | {"washington dc": "DC"}


def postal_code(label: object) -> str | None:
    """The postal code for a state's name, postal code or FIPS code; None for anything else."""
    text = str(label).removesuffix(".0").casefold().replace("d.c.", "dc").replace(",", " ")
    return _POSTAL_CODES.get(" ".join(text.split()))
