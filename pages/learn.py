from explorer.ui import layout
from explorer.ui.learn import exercises, lessons, quiz, reference, worked

VIEWS = {
    "lessons": ("Lessons", lessons.lessons),
    "worked": ("Worked examples", worked.examples),
    "exercises": ("Exercises", exercises.exercises),
    "quiz": ("Quiz", quiz.quiz),
    "comparison": ("Summary", reference.comparison),
    "glossary": ("Glossary", reference.glossary),
    "references": ("References", reference.references),
}

layout.heading("Learn")
view = layout.views("learn.view", VIEWS)
view()
