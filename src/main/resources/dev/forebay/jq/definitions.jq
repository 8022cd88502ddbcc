# Functions that rest on Regexes.java, and common ones that jackson-jq lacks or gives another meaning.
def match(re; flags): _matches(re; flags)[];
def sub(re; text; flags): _replace(re; flags; text);
def sub(re; text): sub(re; text; "");
def gsub(re; text; flags): sub(re; text; flags + "g");
def gsub(re; text): sub(re; text; "g");
def splits($re; flags): . as $text
    | [0, (match($re; flags + "g") | .offset, .offset + .length), length] as $cuts
    | range(0; $cuts | length; 2) | $text[$cuts[.]:$cuts[. + 1]];
def paths: path(..) | select(length > 0);
def todate: todateiso8601;
def fromdate: fromdateiso8601;
def isempty(values): [first(values)] == [];
def IN(options): . as $wanted | any(options; . == $wanted);
def repeat(values): def again: values, again; again;
.
