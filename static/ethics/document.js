// Each picture is made as tall as its screen.

addEventListener("message", ({ source, data }) => {
  const frame = [...document.querySelectorAll("iframe")].find((each) => each.contentWindow === source);
  if (frame) frame.style.height = `${data}px`;
});
