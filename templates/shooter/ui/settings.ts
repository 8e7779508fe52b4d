import { openStorage } from "tickwork/input";

export const settings = openStorage("local");
