// The buttons with which an editor corrects an article or a story. Each asks first.

import { get, post } from "./api.js";
import { button, el, note, problem, quoted, showRows } from "./dom.js";
import { count } from "./format.js";

const CHOICES = 10;
const WAITING = "Your correction is saved, but has not taken effect yet. It will when a worker is running and gets to it.";

/** Other stories, as [id, title, remark]. */
async function otherStories(q, { story }) {
  const { stories } = await get("v1/stories", { q, order: "top", limit: CHOICES });
  const others = stories.filter((each) => each.story_id !== story);
  return others.map((each) => [each.story_id, each.best.title, count(each.article_count, "article")]);
}

/** Other articles that readers have: those of the same story, or those with these words. Its own match comes first. */
async function otherArticles(q, { story, id, match }) {
  const { articles } = await (q ? get("v1/articles", { q, limit: 5 * CHOICES }) : get(`v1/stories/${encodeURIComponent(story)}`));
  const delivered = articles.filter((each) => each.verdict !== "duplicate" && !each.folded_into && !each.withdrawn);
  delivered.sort((a, b) => (b.event_id === match) - (a.event_id === match));
  return delivered.filter((each) => each.event_id !== id).map((each) => [each.event_id, each.title, each.source]);
}

const storiesOrNew = async (q, target) => [["", "A new story of its own"], ...(await otherStories(q, target))];

/** By the button's name: the question, the label of the button that answers it, what is said afterwards, and the choices. */
const CORRECTIONS = {
  release: ["Deliver this article to readers?", "Release it", "The article is released to readers."],
  withdraw: ["Withdraw every version of this page? Readers are told to remove it, and this cannot be undone.", "Withdraw this page", "The page is withdrawn."],
  fold: ["Which article does this one repeat? Readers are told to show that one instead.", "Fold it", "The article is folded.", otherArticles],
  move: ["To which story does this article belong? Its copies move with it.", "Move it", "The article is moved.", storiesOrNew],
  merge: ["Which story is this one a part of?", "Merge them", "The two stories are now one.", otherStories],
  pin: ["Show this article as its story's best, until an editor unpins it?", "Pin it", "The article is now its story's best."],
  unpin: ["Let newsfold choose this story's best article again?", "Unpin it", "No article is pinned now."],
};

let token = ""; // until the page is closed, and only here

/** A search box, and a list from which one must be chosen. */
function chooser(find, target) {
  const box = el("input", { type: "search", placeholder: "Search for another", "aria-label": "Search for another" });
  const list = el("fieldset", { "aria-label": "Choices", class: "rows", "data-empty": "Nothing to choose here. Search with other words." });
  const choice = ([value, title, remark]) =>
    el("label", {}, el("input", { type: "radio", name: "into", value, required: "" }), el("div", {}, quoted(title), remark && note(quoted(remark))));

  async function fill() {
    const words = box.value;
    const [items, makeRow] = await find(words.trim(), target).then((found) => [found, choice], (error) => [[error.message], problem]);
    if (words === box.value) showRows(list, items, makeRow);
  }

  box.addEventListener("input", fill);
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  fill();
  return [box, list];
}

function ask(pressed, onDone) {
  const [question, label, done, find] = CORRECTIONS[pressed.name];
  const action = pressed.name === "unpin" ? "pin" : pressed.name;
  const field = ["merge", "unpin"].includes(pressed.name) ? "story_id" : "id";
  const view = pressed.closest(".view");
  const password = el("input", { type: "password", placeholder: "Write token", "aria-label": "Write token", autocomplete: "off" });
  password.hidden = Boolean(token) || document.body.dataset.writing !== "needs_token";
  const submit = el("button", { class: action === "withdraw" ? "danger" : null }, label);
  const cancel = button("Cancel", () => {
    form.remove();
    pressed.focus();
  });
  const choices = find && chooser(find, { ...view.dataset, id: pressed.value });
  const form = el("form", { class: "confirm" }, el("p", {}, question), choices, password, submit, cancel);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const into = new FormData(form).get("into");
    if (find && into === null) return choices[0].focus();
    const given = password.value.trim() || token;
    form.querySelector(".problem")?.remove();
    submit.disabled = cancel.disabled = true;
    try {
      const { outcome, detail } = await post("v1/corrections", { action, [field]: pressed.value, into: into || undefined }, given);
      token = given;
      await onDone(outcome === "done" ? done : `Nothing was changed. ${detail}`);
    } catch (error) {
      if (error.status === 202) return onDone(WAITING);
      if ([401, 403].includes(error.status)) {
        token = password.value = "";
        password.hidden = document.body.dataset.writing !== "needs_token";
      }
      form.append(problem(error.message));
      submit.disabled = cancel.disabled = false;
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
