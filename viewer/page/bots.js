// The built-in bots that are worth playing against.

/** Each one's name, and what it does. @type {[string, string][]} */
export const BOTS = [
  ["rush", "attacks early"],
  ["boom", "builds up first"],
  ["veteran", "is the strongest"],
  ["random", "gives random orders"],
  ["idle", "does nothing"],
];
