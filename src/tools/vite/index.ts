export { type PluginOptions, tickwork, tickwork as default } from "./plugin.ts";
