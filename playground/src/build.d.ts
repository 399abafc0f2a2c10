// The constants that `scripts/build.js` fills in.

declare const MODULE_URL: string;
declare const WORKER_SCRIPT: string;
declare const EXAMPLES: { id: string; group: string; title: string; files: { name: string; text: string }[] }[];
