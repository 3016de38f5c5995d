// The copy event is the one way to the clipboard that every browser allows to a local file.
const box = document.getElementById("message");
const message = JSON.parse(atob(box.dataset.message));
let chosen = null;
document.addEventListener("copy", event => {
  const source = chosen || (box.contains(getSelection().anchorNode) && box);
  if (!source) return;
  const formats = source === box ? message : { "text/plain": source.textContent };
  for (const format in formats) event.clipboardData.setData(format, formats[format]);
  event.preventDefault();
});
function copy(source) {
  chosen = source;
  getSelection().selectAllChildren(source);
  const isCopied = document.execCommand("copy");
  chosen = null;
  if (isCopied) getSelection().removeAllRanges();
  return isCopied;
}
const buttons = document.querySelectorAll("button");
for (const button of buttons) {
  const label = button.textContent;
  button.hidden = false;
  button.onclick = () => {
    for (const other of buttons) other.textContent = label;
    const isCopied = copy(document.getElementById(button.dataset.source));
    button.textContent = isCopied ? button.dataset.done : button.dataset.failed;
  };
}
document.getElementById("new-mail").onclick = () => {
  document.querySelector("button[data-source=message]").click();
};
