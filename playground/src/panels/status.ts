// The status bar: the work in hand with its progress, Stop, and the limits that work runs under.

import { byId } from "../dom";
import type { Engine, Options } from "../engine/engine";
import type { Activity, Limits, News } from "../engine/protocol";

/** Work that ends within this many milliseconds is not shown. */
const MOMENT = 200;

interface Work {
  engine: Engine;
  label: string;
  began: number;
  activity: Activity | null;
}

export class Status {
  private working: Work[] = [];
  private timer: number | undefined;

  constructor() {
    byId("stop").onclick = () => this.working.forEach(({ engine }) => engine.stop());
  }

  /** Shows some work while it lasts. It gets the options for its requests. */
  async track<Value>(
    engine: Engine,
    label: string,
    listen: (news: News) => void,
    run: (options: Options) => Promise<Value>,
  ): Promise<Value> {
    const work: Work = { engine, label, began: performance.now(), activity: null };
    this.working.push(work);
    this.timer ??= window.setInterval(() => this.show(), MOMENT);
    try {
      return await run({
        limits: limits(),
        listen: (news) => (news.event === "progress" ? (work.activity = news.activity) : listen(news)),
      });
    } finally {
      this.working = this.working.filter((other) => other !== work);
      if (this.working.length === 0) this.show();
    }
  }

  private show(): void {
    const work = this.working.at(-1);
    const bar = byId("progress", "progress");
    const label = work ? `${work.label}…` : "Ready";
    if (byId("doing").textContent !== label) byId("doing").textContent = label;
    byId("stop").ariaDisabled = String(!work);
    byId("figures").textContent = work ? figures(work) : "";
    bar.hidden = !work;
    if (work?.activity?.total) bar.value = work.activity.done / work.activity.total;
    else bar.removeAttribute("value");
    if (work) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }
}

function limits(): Limits {
  return {
    seconds: Number(byId("seconds", "select").value) || null,
    mebibytes: Number(byId("mebibytes", "select").value),
  };
}

function figures({ began, activity }: Work): string {
  const time = `${Math.floor((performance.now() - began) / 1000)} s`;
  if (activity === null) return time;
  const amount = [activity.done, activity.total].flatMap((count) => count?.toLocaleString("en") ?? []).join(" of ");
  return `${time}, ${activity.name}: ${amount} ${activity.unit}`;
}
