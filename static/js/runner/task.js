/** The body of a run: instructions, practice, trials, checks and the break. */

import { choose, instruct } from "./screens.js";
import { nextStep } from "./steps.js";
import { runTrial } from "./trial.js";

/** @import { Outbox } from "./outbox.js" */
/** @import { Stage } from "./stage.js" */
/** @import { TrialClock } from "./trial.js" */
/** @import { Run } from "./types.js" */

/**
 * Ask everything that is still unanswered. It never waits for the network.
 * @param {Stage} stage
 * @param {Run} run
 * @param {() => Record<string, any>} stored what the server held when any tab last asked it
 * @param {Outbox} outbox
 * @param {TrialClock} clock
 */
export async function runTask(stage, run, stored, outbox, clock) {
  const { script, token } = run;
  const { labels } = script.wording;
  const total = script.trials.length;
  function upcoming() {
    const known = stored();
    return nextStep(script, (path) => known[path] ?? outbox.find(token, path));
  }
  let practised = Boolean(stored()["trials/1"] ?? outbox.find(token, "trials/1"));

  for (let step = upcoming(); step.kind !== "end"; step = upcoming()) {
    if (step.kind === "comprehension") {
      outbox.add(token, step.path, {
        answers: await instruct(stage, script, clock, step.number > 1),
      });
      continue;
    }
    if (!practised) {
      if (!script.questions.length) await instruct(stage, script, clock, false);
      if (script.practice) {
        stage.progress(labels.practice);
        await runTrial(stage, script, script.practice, clock);
        stage.progress("");
      }
      await choose(stage, "ready");
      practised = true;
      continue;
    }
    stage.progress(
      labels.progress.replace("{position}", String(step.position)),
      (step.position - 1) / total,
    );
    if (step.kind === "attention") {
      const check = script.attention[step.number - 1];
      const question = labels.attention.replace("{answer}", () => labels[check.answer]);
      const { red, green } = await runTrial(stage, script, check.clip, clock, question);
      outbox.add(token, step.path, { answers: [red, green] });
    } else {
      outbox.add(
        token,
        step.path,
        await runTrial(stage, script, script.trials[step.position - 1], clock),
      );
      if (script.procedure.midway_break && step.position === total / 2)
        await choose(stage, "break");
    }
  }
}
