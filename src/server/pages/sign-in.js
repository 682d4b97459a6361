import { element, explain, field, notify, request, translate } from "./common.js";

translate(() => notify("notice", null));
element("sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  const reply = await request("POST", "/api/session", { token: field("token").value });
  if (reply.error) notify("notice", explain(reply));
  else location.replace("/teacher");
});
