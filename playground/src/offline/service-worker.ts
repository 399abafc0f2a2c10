// Keeps one whole version of the site, so that it opens without a network.
//
// Each build changes this script, and so makes the browser install the new version beside the old.

declare const self: ServiceWorkerGlobalScope;
declare const VERSION: string;
/** The files other than the page. Their names change with their contents. */
declare const ASSETS: string[];

const { scope } = self.registration;
// Several copies of the site may share an origin.
const prefix = `ludex ${scope} `;
const name = prefix + VERSION;

async function install(): Promise<void> {
  const cache = await caches.open(name);
  await cache.addAll([new Request(scope, { cache: "reload" }), ...ASSETS]);
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const outdated = (await caches.keys()).filter((other) => other.startsWith(prefix) && other !== name);
  await Promise.all(outdated.map((other) => caches.delete(other)));
  await self.clients.claim();
}

async function answer(request: Request): Promise<Response> {
  const address = request.url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  return (await caches.match(address, { cacheName: name, ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener(
  "fetch",
  (event) => event.request.url.startsWith(scope) && event.respondWith(answer(event.request)),
);

export {};
