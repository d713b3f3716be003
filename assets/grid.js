export function render({model, el}) {
  el.dataset.arrangement = model.arrangement;
  el.append(...model.get_child("items"));
}
