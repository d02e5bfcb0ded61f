"use strict";
/* Colours source by its words alone, which is enough for Python and for the languages that look like C. */
/* global data, element */
/* exported colouredLine */

const KEYWORDS = `abstract and as assert async auto await bool boolean break byte case catch char class const constexpr continue def default
  defer del delete do double elif else enum except extends extern false False final finally float for from func function global goto if
  implements import in inline instanceof int interface is lambda let long namespace new nil None nonlocal not null NULL nullptr or package
  pass private protected public raise return short signed sizeof static struct super switch synchronized template this throw throws true
  True try typedef typename union unsigned using var virtual void volatile while with yield`.split(/\s+/);

function tokenPattern(comments, longStrings) {
  const strings = String.raw`${longStrings}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
  const keywords = String.raw`^[ \t]*#[ \t]*[a-z]+|\b(?:${KEYWORDS.join("|")})\b`;
  return new RegExp(String.raw`(?<comment>${comments})|(?<string>${strings})|(?<keyword>${keywords})|(?<numeral>\b\d[\w.]*)`, "gm");
}

const TO_END = String.raw`$(?![^])`;
const PYTHON_TOKENS = tokenPattern(String.raw`[ \t]*#.*`, `"""[^]*?(?:"""|${TO_END})|'''[^]*?(?:'''|${TO_END})`);
const C_TOKENS = tokenPattern(String.raw`//.*|/\*[^]*?(?:\*/|${TO_END})`, '"""[^]*?"""|`[^`]*`');
const tokensOfFile = new Map();

/* For each line, pairs of a text and its kind. Comments and strings may span lines, so a file is done as a whole. */
function findTokens({ name, lines }) {
  const text = lines.join("\n"), tokens = [[]];
  const add = (piece, kind) => piece.split("\n").forEach((part, i) => {
    if (i) tokens.push([]);
    if (part) tokens[tokens.length - 1].push([part, kind]);
  });
  let done = 0;
  for (const match of text.matchAll(name.endsWith(".py") ? PYTHON_TOKENS : C_TOKENS)) {
    add(text.slice(done, match.index));
    add(match[0], Object.keys(match.groups).find((kind) => match.groups[kind]));
    done = match.index + match[0].length;
  }
  add(text.slice(done));
  return tokens;
}

/* Nodes for one line of a file, from 1. */
function colouredLine(file, line, isTrimmed = false) {
  if (!tokensOfFile.has(file)) tokensOfFile.set(file, findTokens(data.files[file]));
  return (tokensOfFile.get(file)[line - 1] || []).map(([text, kind], i) => {
    const shown = isTrimmed && !i ? text.trimStart() : text;
    return kind ? element("span", { class: kind }, shown) : shown;
  });
}
