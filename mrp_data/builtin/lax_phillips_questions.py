"""Titles and topics for the Lax and Phillips questions.

The file has no question wording. These are model-labelled from each column's name and its
correlation with party, and are not the questionnaire's words.
"""

from mrp_data.dataset import SurveyQuestion

_TITLES = {
    "Social issues": {
        "pro.choice": "Pro-choice on abortion",
        "ban.late.abort": "For banning late-term abortion",
        "ban.gaymarr": "For banning same-sex marriage",
        "fund.stemcells": "For funding stem cell research",
        "stemcells.favor": "For stem cell research (second item)",
        "aff.act": "For affirmative action",
        "imm.citizen.path": "For a path to citizenship",
        "imm.enforce": "For stricter immigration enforcement",
        "env.over.jobs": "Puts the environment before jobs",
        "climatescience.deny": "Doubts climate science",
        "fox.biased": "Thinks Fox News is biased",
    },
    "Economic policy": {
        "minwage": "For raising the minimum wage",
        "minwage.1": "Minimum wage, liberal side (second item)",
        "capgain.cut": "For cutting the capital gains tax",
        "cafta": "For the CAFTA trade agreement",
        "ss.priv": "For private Social Security accounts",
        "fiscal1.borrow": "Budget, first choice: borrow",
        "fiscal1.tax": "Budget, first choice: raise taxes",
        "fiscal1.domestic": "Budget, first choice: cut domestic spending",
        "fiscal1.defense": "Budget, first choice: cut defence",
        "fiscal0.borrow": "Budget, last choice: borrow",
        "fiscal0.tax": "Budget, last choice: raise taxes",
        "fiscal0.domestic": "Budget, last choice: cut domestic spending",
        "fiscal0.defense": "Budget, last choice: cut defence",
        "stax.income": "Prefers state income tax to sales tax",
        "sbudget.morecuts": "Prefers state spending cuts to tax rises",
    },
    "War and the military": {
        "iraq.mistake": "Iraq war was a mistake",
        "iraq.mistake.1": "Iraq war was a mistake (second item)",
        "iraq.timetable.yes": "For a timetable to leave Iraq",
        "iraq.neverstable": "Iraq will never be stable",
        "mil.oil": "Would use troops to secure oil",
        "mil.terrcamp": "Would use troops against a terrorist camp",
        "mil.genocide": "Would use troops to stop genocide",
        "mil.spread.dem": "Would use troops to spread democracy",
        "mil.protect.allies": "Would use troops to protect allies",
        "mil.help.un": "Would use troops to help the UN",
        "mil.none": "Would use troops for none of these aims",
    },
    "Party and ideology": {
        "pid2": "Republican, of the two parties",
        "pid3.r": "Republican",
        "pid7.r": "Republican or leans Republican",
        "selfplace.1": "Places self on the conservative side",
        "selfplace.2": "Places self on the conservative side (second item)",
        "rcontrol": "Republican control of Congress",
    },
    "Vote": {
        "generic.rvote": "Republican on the generic ballot",
        "hou.rvote": "Republican for the US House",
        "sen.rvote": "Republican for the US Senate",
        "governor.rvote": "Republican for governor",
        "ltgov.rvote": "Republican for lieutenant governor",
        "atgen.rvote": "Republican for attorney general",
        "sstate.rvote": "Republican for secretary of state",
        "streas.rvote": "Republican for state treasurer",
        "ssen.rvote": "Republican for the state senate",
        "srep.rvote": "Republican for the state house",
    },
    "Approval and the economy": {
        "governor.approve": "Approves of the governor",
        "sen1.approve": "Approves of the first senator",
        "sen2.approve": "Approves of the second senator",
        "rep.approve": "Approves of own representative",
        "nat.econ.pastyear.better": "National economy got better",
        "state.econ.pastyear.better": "State economy got better",
        "local.econ.good": "Local economy is good",
    },
    "Membership": {
        "m.nra": "Member of the NRA",
        "m.aarp": "Member of AARP",
        "m.aaa": "Member of AAA",
        "m.pta": "Member of a PTA",
        "m.sierra": "Member of the Sierra Club",
        "m.naral": "Member of NARAL",
        "m.r2l": "Member of Right to Life",
        "m.cca": "Member of the Christian Coalition",
        "m.lwv": "Member of the League of Women Voters",
        "m.amleg": "Member of the American Legion",
        "m.vfw": "Member of the VFW",
    },
}

QUESTIONS = tuple(
    SurveyQuestion(name, title, topic, same_as="party" if name.startswith("pid") else None)
    for topic, titles in _TITLES.items()
    for name, title in titles.items()
)
