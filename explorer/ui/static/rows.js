// A list of rows that Python made, of which one is chosen. Streamlit's own choices can hold only Markdown.
export default function ({ data, parentElement, setTriggerValue }) {
  const list = parentElement.querySelector(".rows") ?? parentElement.appendChild(document.createElement("div"));
  Object.assign(list, { className: `ours rows ${data.look}`, role: "radiogroup", ariaLabel: data.label });
  const markup = data.rows.map((row, index) => `<label><input type="radio" name="${data.look}" value="${index + 1}">${row}</label>`).join("");
  if (list.markup !== markup) list.innerHTML = list.markup = markup;
  list.children[data.chosen - 1].firstChild.checked = true;
  list.onchange = (event) => setTriggerValue("chosen", Number(event.target.value));
}
