export const forms = {
  failed: "That did not get through. What you typed is still here, so check your connection and try again.",
  tooLarge: "That is too much to send. Paste a smaller part of it.",
  busy: "This site is busy with other visitors. Try again in a few seconds.",
  goBack: "Go back to the form. What you typed is still there.",
  crossSite: "That was sent from another site, so nothing was done with it.",
  unreadable: "That did not arrive as a form that we can read.",
  again: "Check again",
} as const;
