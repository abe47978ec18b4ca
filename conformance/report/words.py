"""A report's standing text."""

WHAT_THIS_IS = (
    "A patcher is a program that applies an edit to files. A case gives it some files and one "
    "edit, and what it leaves is compared, byte for byte, with what was meant. A corpus is a set "
    "of cases."
)
OUR_OWN_CASES = (
    "These cases are purepatch's own, and generated: known edits, damaged in the ways that "
    "purepatch was built to handle, with some model-written ones. The shares reflect that mix, "
    "not how often each fault occurs in real use. Many cases hold input that another patcher "
    "never claimed to take; the option --profile strict leaves those out."
)
INSTALL = (
    "To get the purepatch-conformance command, clone purepatch's repository and run this in it:"
)
VERDICTS = {
    "solvable": "A case whose edit must be made.",
    "must-refuse": "A case whose edit must not be made. Some cases are neither: they allow both.",
    "right": "The patcher made the edit as it was meant, or refused where that is allowed.",
    "wrong": "It claimed success, but left anything other than the expected bytes.",
    "refused": "It declined a solvable edit: it reported failure, and changed nothing.",
    "partial": "It reported failure, but wrote something.",
    "not taken": "It does not accept such input, so the case counts in none of its figures.",
    "policy": "A case on which reasonable tools differ. These are kept out of the scores.",
}
LEGEND = (
    "wrong: claimed success with other bytes. refused: declined a solvable edit. "
    "partial: failed, but wrote."
)
EDITS = {
    "hunk": "One piece of an edit, which changes one place in a file.",
    "context": "The unchanged lines that a hunk quotes, to show where it belongs.",
    "target": "The lines that a hunk was meant to change.",
    "twin": "Another place in the file that looks like the target.",
    "anchor": "A line, such as a function's first, that an edit names to say where a hunk goes.",
    "drift": "Lines have come or gone since the edit was written, so its target has moved.",
    "fuzz": "Ignoring a hunk's outermost lines of context to make it fit, as GNU patch does.",
    "BOM": "An invisible mark that some editors put at the start of a file.",
    "family": "A set of cases with the same kind of damage. Related families share a heading.",
    "peer": "Any other patcher in this run.",
}
FORMATS = {
    "unified": "Diffs, as git and diff -u write them.",
    "search-replace": "Blocks of old and new text between SEARCH and REPLACE markers.",
    "v4a": "OpenAI's apply_patch format, which starts with *** Begin Patch.",
    "str-replace": "A tool call that gives a file, its old text and the new text.",
    "json-edit": "One or more such calls, as a model writes them in JSON.",
    "whole-file": "A file's name and all of its new content.",
    "reply": "A model's whole reply, with edits of any format inside it.",
}
SCORES = (
    "Each format of edit has a table. Patchers are ranked by the share of solvable edits made, "
    "less the share of wrong results. A share is of the cases that the patcher took."
)
GETS_WRONG = "Each list counts the scored cases that the patcher took, in all of its formats."
BEATEN = (
    "Every family with a case on which a peer was right and {subject} was not, or on which "
    "{subject} was wrong and the peer was not. Policy cases are included."
)
BY_HEADING = (
    "A cell such as “9/12, 2 wrong” says that the patcher took 12 cases, and was right in 9 and "
    "wrong in 2. In the other it refused, or failed in some other way."
)
POLICY = (
    "Reasonable tools differ on these, such as whether to add a file over another. The answer "
    "expected is purepatch's policy. A tool that documents otherwise is not at fault, so these "
    "cases count in no score."
)
REJECTED = (
    "Of the {calls:,} calls that your tool rejected, how many would each patcher have saved, and "
    "how many would it have got wrong? Saved is the result of the model's successful retry; wrong "
    "is any other. A retry may be a different edit, so these calls count in no other score. "
    "Without a retry, a call that is applied cannot be judged."
)
LATENCY = (
    "The time for one case, reading and writing its files included. Further left is faster. A box "
    "holds the middle half of the cases, with a line at the median, and its whiskers hold 98 in "
    "100. A command is timed from its start to its exit, and a library once it is loaded."
)
HEADLINE = (
    "The main formats each show {subject} and the best other patcher, on the cases that both take. "
    "“Edits made” counts the edits that should be made. A wrong result is a claim of success "
    "with the wrong bytes."
)
