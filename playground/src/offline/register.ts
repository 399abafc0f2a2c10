// Installs the service worker, and says when it has fetched a newer version.

import { button, notify } from "../dom";

export async function workOffline(): Promise<void> {
  // Browsers have service workers only under HTTPS and on localhost.
  if (!("serviceWorker" in navigator)) return;
  let isInstalled = navigator.serviceWorker.controller !== null;
  navigator.serviceWorker.oncontrollerchange = () => {
    if (isInstalled)
      notify(
        "update",
        "A new version of the playground is ready.",
        button("Reload", () => location.reload()),
      );
    isInstalled = true;
  };
  const registration = await navigator.serviceWorker.register("service-worker.js", { updateViaCache: "none" });
  await registration.update();
}
