// The types of what game code and pages can import besides scripts. Vite's cover `?raw` and `import.meta.glob`.
/// <reference types="vite/client" />

declare module "*.tmj" {
  const data: unknown;
  export default data;
}

declare module "*.tsj" {
  const data: unknown;
  export default data;
}

declare module "*.tj" {
  const data: unknown;
  export default data;
}

declare module "*.world" {
  const data: unknown;
  export default data;
}

declare module "*.ldtk" {
  const data: unknown;
  export default data;
}

declare module "*.ldtkl" {
  const data: unknown;
  export default data;
}

declare module "*.geojson" {
  const data: unknown;
  export default data;
}
