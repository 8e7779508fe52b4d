import { forbidden, TIME_ZONE } from "./forbidden.ts";
import type { CurrentPermit } from "./permit.ts";

const HostDate = Date;
const ZONED_METHOD = /^(?:[gs]et(?!UTC|Time$)|to(?!ISO|UTC|GMT|JSON))/;
/** The forms that ECMAScript defines and that name their time zone. Engines guess at all others. */
const UNAMBIGUOUS_TEXT = /^\d{4}(?:-\d\d){0,2}(?:T\d\d:\d\d(?::\d\d(?:\.\d{3})?)?(?:Z|[+-]\d\d:\d\d))?$/;

/** Whether a method of dates depends on the machine's time zone. */
export function isZonedMethod(name: string): boolean {
  return ZONED_METHOD.test(name);
}

/** A `Date` that does arithmetic in UTC at any time, and needs a permit for the clock and the time zone. */
export function guardedDate(permit: CurrentPermit): unknown {
  function now(written: string): number {
    const current = permit();
    if (!current) throw forbidden("Date", written);
    return current.realClock ? HostDate.now() : 0;
  }
  function needTimeZone(written: string): void {
    if (!permit()?.realClock) throw forbidden("Date", written, TIME_ZONE);
  }
  function parse(text: string): number {
    if (!UNAMBIGUOUS_TEXT.test(text)) needTimeZone(`Reading ${JSON.stringify(text)} as a date`);
    return HostDate.parse(text);
  }
  function timeFrom(args: unknown[]): number {
    if (args.length === 0) return now("new Date()");
    if (args.length > 1) needTimeZone("new Date(year, month, …)");
    return typeof args[0] === "string" && args.length === 1
      ? parse(args[0])
      : +Reflect.construct(HostDate, args);
  }

  function makeDate(...args: unknown[]): unknown {
    if (new.target) return Reflect.construct(HostDate, [timeFrom(args)], new.target);
    return String(new RealmDate(now("Date()")));
  }
  const RealmDate = makeDate as unknown as DateConstructor;
  Object.defineProperty(makeDate, "name", { value: "Date" });
  Object.setPrototypeOf(makeDate.prototype, HostDate.prototype);
  for (const name of Object.getOwnPropertyNames(HostDate.prototype)) {
    if (!isZonedMethod(name)) continue;
    makeDate.prototype[name] = function (this: Date, ...args: unknown[]): unknown {
      needTimeZone(`Date's ${name}()`);
      return Reflect.apply(Reflect.get(HostDate.prototype, name), this, args);
    };
  }
  return Object.assign(makeDate, { now: () => now("Date.now()"), parse, UTC: HostDate.UTC });
}
