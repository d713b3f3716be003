// MathML, which browsers draw by themselves, from a short notation: a_i, x^2, {a}/{b}, √{x} and
// "plain words". Braces group, and a semicolon separates formulas.

import {html} from "warplens/dom.js";

const TOKENS = /"[^"]*"|\p{L}+|\d+|\S/gu;
const LIMITS_BELOW = new Set(["∑", "min", "max"]);

function element(tag, children, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function atom(tokens) {
  const token = tokens.shift();
  if (token === "{") return element("mrow", row(tokens));
  if (token === "√") return element("msqrt", [atom(tokens)]);
  if (token[0] === '"') return element("mtext", [token.slice(1, -1)]);
  if (/\d/.test(token)) return element("mn", [token]);
  if (/\p{L}/u.test(token)) return element("mi", [token], {class: token.length > 1 ? "word" : ""});
  const fence = "()|‖↙←↓".includes(token) ? {stretchy: false, lspace: 0, rspace: 0} : {};
  return element("mo", [token], fence);
}

function term(tokens) {
  const base = atom(tokens);
  const after = (sign) => tokens[0] === sign && tokens.shift() && atom(tokens);
  const [lower, upper, divisor] = ["_", "^", "/"].map(after);
  if (divisor) return element("mfrac", [base, divisor]);
  if (!lower && !upper) return base;
  const [under, over] = LIMITS_BELOW.has(base.textContent) ? ["under", "over"] : ["sub", "sup"];
  return element(
    `m${lower ? under : ""}${upper ? over : ""}`,
    [base, lower, upper].filter(Boolean),
  );
}

function row(tokens) {
  const terms = [];
  while (tokens.length && tokens[0] !== "}") terms.push(term(tokens));
  tokens.shift();
  return terms;
}

export function formula(source) {
  const math = (text) => element("math", row(text.match(TOKENS)), {displaystyle: true});
  return html("div", {class: "formula"}, source.split(";").map(math));
}
