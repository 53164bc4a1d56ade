// Types only: what the module adds to Foundry's.

import type { Table } from "./module/table.js";

declare module "@league-of-foundry-developers/foundry-vtt-types/configuration" {
  interface AssumeHookRan {
    ready: never;
  }

  interface SettingConfig {
    "rollseal.reveals": string[];
    "rollseal.table": Partial<Table>;
    "rollseal.tokens": Record<string, string>;
  }
}
