export const NIGHT = "#0b1320";
/** By side. */
export const KITS = [
  { shirt: "#e8404f", light: "#ff8b8b", dark: "#8f1626" },
  { shirt: "#2f8bf5", light: "#8fcaff", dark: "#12458f" },
];
