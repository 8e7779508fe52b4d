/** By seat. */
export const PILOTS = [
  { name: "Cyan", color: "#35e0ff" },
  { name: "Rose", color: "#ff4f9a" },
  { name: "Lime", color: "#9dff4a" },
  { name: "Ember", color: "#ff8438" },
  { name: "Violet", color: "#b57bff" },
  { name: "Mint", color: "#3dffc0" },
  { name: "Ruby", color: "#ff4a4a" },
  { name: "Azure", color: "#5b8cff" },
];

/** By kind of loot. */
export const LOOT_COLORS = ["#ffd75e", "#ff9df0", "#7df3ff", "#ffffff", "#6dff9c"];

export const SPACE_COLOR = "#070818";
