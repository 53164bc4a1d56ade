"""The words that stand around values in published stat blocks, as patterns."""

RUNNING = r"(?:running|run|walking|(?:on\s(?:the\s)?)?(?:dry\s)?(?:ground|land|foot))\b"
OTHER_GAIT = r"""(?:
    fl(?:y|ies|ying)|swim(?:s|ming)?|dig(?:s|ging)?|(?:climb|burrow|hover)(?:s|ing)?
    |glid(?:es?|ing)|tunnell?ing|leaping|soaring|airborne|aerial|on\sthe\swing|under\s?water
    |underground|(?:in\s(?:the\s)?)?(?:air|water|flight)
)\b"""
_KIND_OF_STRENGTH = r"(?:supernatural|augmented|robotic|robot|bionic|extraordinary|superhuman)\b"

# May stand between a name and its value.
LINK = rf"""(?:
    {_KIND_OF_STRENGTH}|{RUNNING}|{OTHER_GAIT}
    |(?:is|are|of|at|all|each|both|roll|rolls|rolled|attributes?|score|dice)\b
)"""
# May follow any value without casting doubt on it.
REMARK = rf"(?:{_KIND_OF_STRENGTH}|{RUNNING}|(?:and|or|but|each|respectively)\b)"
# May follow a fixed number too.
CONDITION = rf"(?:{OTHER_GAIT}|(?:in|when|while|with|for|as|except|fixed|natural|normally)\b)"
# Shows that the number before it is no score.
MEASURE = r"""(?:
    mph|kph|km|miles?|feet|ft|meters?|yards?|lbs?|kg|percent|dice
    |(?:or|and)\s(?:higher|more|better|greater|above|up|less|lower|below)
)\b"""
# Shows that the name after it is given a limit, not a value.
LIMIT = r"(?:minimum|maximum|min|max|least|requires?|required|needs?|top|cruising)\b"
# Shows that the name after it is given a change.
CHANGE = r"(?:add|subtract|increase|decrease|raise|reduce)\b"
# Heads a list of limits or of changes, not of values.
OTHER_LIST = r"(?:requirements?|minimums?|maximums?|bonus(?:es)?|penalt(?:y|ies)|modifiers?)\b"

# Heads a part of a race's entry that names attributes only in passing.
OTHER_SECTION = r"""(?:
    magic|spells|psionics|powers|skills|equipment|weapons|vehicles?|damage|vulnerabilities
    |natural\sabilities
)\b"""

# Worked out from attributes.
POINTS = r"(?:[sm]\.?\ ?d\.?\ ?c|p\.?\ ?p\.?\ ?e|i\.?\ ?s\.?\ ?p|h\.?p|hit\spoints)"
OTHER_STAT = rf"""(?:
    {POINTS}|h\.?f|a\.?r|m\.?d|xp|[or]\.?c\.?c
    |horror\sfactor|perception|chi|size|height|length|weight|age|level
    |damage|bite|claws?|punch|kick|attacks|money
)\b"""
