/** Carrying on with the copy of a run that release 0.1.0 left in this browser. */

/** @import { Run, Wording } from "./types.js" */

/**
 * The run with its script in today's shape. Its waiting answers need no change: the server takes
 * them as they are.
 * @param {Run} run
 * @param {Wording} todays has the texts that were added since
 * @returns {Run}
 */
export function upgradedRun(run, todays) {
  /** @type {any} */
  const old = run.script;
  if (!old.mazes) return run;
  const { labels, pages } = old.wording;
  /** @param {any} clip */
  const scene = ({ maze, red, green }) => ({
    kind: "mazes",
    background: maze,
    paths: [red, green],
  });
  /** @param {any} clip */
  const trial = (clip) => ({
    scene: scene(clip),
    asks: [0, 1].map((look) => ({ question: 0, at: null, look })),
  });
  const options = old.options.map((/** @type {string} */ id) => ({ id, label: labels[id] }));
  const script = {
    ...old,
    wording: {
      ...old.wording,
      labels: { ...todays.labels, ...labels },
      pages: { ...todays.pages, ...pages },
    },
    mazes: undefined,
    backgrounds: old.mazes,
    comprehension: old.questions,
    questions: [{ id: "goal", kind: "choice", text: labels.question, required: true, options }],
    example: scene(old.example),
    practice: old.practice ? [trial(old.practice)] : [],
    attention: old.attention.map((/** @type {any} */ { before, answer, clip }) => ({
      ...trial(clip),
      before,
      answer: labels[answer],
    })),
    trials: old.trials.map(trial),
    before: [],
    blocks: [],
    after: [],
  };
  return { ...run, script };
}
