export const INK = "#2f2a45";

/** One for each of the rules' `COLORS`. */
export const PALETTE = [
  { fill: "#ff6b6b", shade: "#d9455a" },
  { fill: "#ffa14a", shade: "#e0762b" },
  { fill: "#ffdd4a", shade: "#e6ad25" },
  { fill: "#3be8cf", shade: "#1db3ad" },
  { fill: "#56aaff", shade: "#3a7de0" },
  { fill: "#a983ff", shade: "#7e57de" },
  { fill: "#ff8fd0", shade: "#e060ad" },
  { fill: "#f7f5ff", shade: "#c3bce0" },
];

export const WEAPON_COLORS = { blaster: "#ffe9a3", rapid: "#ffd43b", scatter: "#ff8a3d", rail: "#b388ff" };
