// Which action a key press asks for, if any.

// By the key's place, not its letter, so that they work under a Hindi, Bengali or Urdu layout.
const SHORTCUTS = { KeyA: "accept", KeyS: "skip", KeyB: "back", KeyW: "withdraw", KeyE: "edit", KeyR: "reject", KeyV: "open" };
const ARROWS = { ArrowUp: "up", ArrowDown: "down" };

// Returns the action's name and its argument, or null to leave the key to the browser.
export function actionOf(event) {
  // Enter, Escape and the digits belong to an input method while it composes. Safari gives only the key code.
  if (event.isComposing || event.keyCode === 229) return null;
  const { target, key, code } = event, control = event.ctrlKey || event.metaKey;
  if (target.matches("input")) {
    if (key === "Enter" && target.id === "find") return ["find"];
    return key === "Escape" || (key === "Enter" && target.id === "reviewer") ? ["leave"] : null;
  }
  if (key === "Enter" && control) return ["accept"];
  if (target.matches("textarea")) return { Escape: ["leave"], Enter: ["ignore"] }[key] ?? null;
  if (control || event.altKey) return null;
  const digit = code.match(/^(?:Digit|Numpad)([1-5])$/);
  if (digit) return ["rate", Number(digit[1])];
  if (code in SHORTCUTS) return [SHORTCUTS[code]];
  if (!target.matches("select")) return code in ARROWS ? [ARROWS[code]] : null;
  // A closed menu would jump to the choice that starts with the letter.
  return key === "Escape" ? ["leave"] : key.length === 1 && key !== " " ? ["ignore"] : null;
}
