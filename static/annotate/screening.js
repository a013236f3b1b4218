// The browser knows the names of languages and countries, in the study's own language.

import { $, setup } from "./screens.js";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const PAIRS = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
const NOT_COUNTRIES = ["EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"];

function offer(select, type, codes, extra = []) {
  if (!select || select.length > 1) return;
  const language = document.documentElement.lang;
  const names = new Intl.DisplayNames([language], { type, fallback: "none" });
  const options = [...new Set([...codes.filter((code) => names.of(code)), ...extra])]
    .map((code) => new Option(names.of(code) ?? code, code))
    .sort((a, b) => a.text.localeCompare(b.text, language));
  select.append(...options);
}

export function listLanguagesAndCountries() {
  // Withdrawn codes turn into their two-letter successors, which are listed anyway.
  const languages = PAIRS.filter((code) => {
    const current = new Intl.Locale(code).language;
    return current === code || current.length > 2;
  });
  const countries = PAIRS.map((code) => code.toUpperCase()).filter(
    (code) => new Intl.Locale(`und-${code}`).region === code && !NOT_COUNTRIES.includes(code),
  );
  offer($("native_language"), "language", languages, setup.rareLanguages);
  offer($("country"), "region", countries);
}
