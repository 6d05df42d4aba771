// The buttons with which an editor corrects an article or a story. Each asks first.

import { get, post } from "./api.js";
import { button, el, note, problem, quoted } from "./dom.js";
import { count } from "./format.js";

const CHOICES = 10;

/** Other stories, as [id, title, remark]. */
async function otherStories(q, { story }) {
  const { stories } = await get("v1/stories", { q, order: "top", limit: CHOICES });
  const others = stories.filter((each) => each.story_id !== story);
  return others.map((each) => [each.story_id, each.best.title, count(each.article_count, "article")]);
}

/** Other articles that readers have: those of the same story, or those with these words. */
async function otherArticles(q, { story, id }) {
  const { articles } = await (q ? get("v1/articles", { q, limit: 5 * CHOICES }) : get(`v1/stories/${encodeURIComponent(story)}`));
  const delivered = articles.filter((each) => each.verdict !== "duplicate" && !each.folded_into && !each.withdrawn);
  return delivered.filter((each) => each.event_id !== id).map((each) => [each.event_id, each.title, each.source]);
}

const CORRECTIONS = {
  release: { label: "Release it", question: "Deliver this article to readers?" },
  withdraw: {
    label: "Withdraw this page",
    question: "Withdraw every version of this page? Readers are told to remove it, and this cannot be undone.",
  },
  fold: { label: "Fold it", question: "Which article does this one repeat? Readers are told to show that one instead.", find: otherArticles },
  move: {
    label: "Move it",
    question: "To which story does this article belong? Its copies move with it.",
    find: async (q, target) => [["", "A new story of its own"], ...(await otherStories(q, target))],
  },
  pin: { label: "Pin it", question: "Show this article as its story's best, until an editor unpins it?" },
  merge: { field: "story_id", label: "Merge them", question: "Which story is this one a part of?", find: otherStories },
  unpin: { action: "pin", field: "story_id", label: "Unpin it", question: "Let newsfold choose this story's best article again?" },
};

let token = ""; // until the page is closed, and only here

/** A search box, and a list from which one must be chosen. */
function chooser(find, target) {
  const box = el("input", { type: "search", placeholder: "Search for another", "aria-label": "Search for another" });
  const list = el("fieldset", { "aria-label": "Choices" });
  const choice = ([value, title, remark]) =>
    el("label", {}, el("input", { type: "radio", name: "into", value, required: "" }), el("div", {}, quoted(title), remark && note(quoted(remark))));

  async function fill() {
    const words = box.value;
    const rows = await find(words.trim(), target).then((found) => found.map(choice), (error) => [problem(error.message)]);
    if (words === box.value) list.replaceChildren(...(rows.length ? rows : [note("Nothing to choose here. Search with other words.")]));
  }

  box.addEventListener("input", fill);
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  fill();
  return [box, list];
}

function ask(pressed, onDone) {
  const { action = pressed.name, field = "id", label, question, find } = CORRECTIONS[pressed.name];
  const view = pressed.closest(".view");
  const password = el("input", { type: "password", placeholder: "Write token", "aria-label": "Write token", autocomplete: "off" });
  password.hidden = Boolean(token) || document.body.dataset.writing !== "needs_token";
  const submit = el("button", { class: action === "withdraw" ? "danger" : null }, label);
  const cancel = button("Cancel", () => {
    form.remove();
    pressed.focus();
  });
  const choices = find && chooser(find, { story: view.dataset.story, id: pressed.value });
  const form = el("form", { class: "confirm" }, el("p", {}, question), choices, password, submit, cancel);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const into = new FormData(form).get("into");
    if (find && into === null) return choices[0].focus();
    const given = password.value.trim() || token;
    form.querySelector(".problem")?.remove();
    submit.disabled = true;
    try {
      const { detail } = await post("v1/corrections", { action, [field]: pressed.value, into: into || undefined }, given);
      token = given;
      await onDone(detail);
    } catch (error) {
      if ([401, 403].includes(error.status)) {
        token = password.value = "";
        password.hidden = document.body.dataset.writing !== "needs_token";
      }
      form.append(problem(error.message));
      submit.disabled = false;
      (password.hidden ? submit : password).focus();
    }
  });

  view.querySelector(".confirm")?.remove();
  pressed.parentElement.after(form);
  (form.querySelector("input:not([hidden])") ?? cancel).focus();
}

export function offerCorrections(container, onDone) {
  container.addEventListener("click", ({ target }) => target.matches(".actions button") && ask(target, onDone));
}
