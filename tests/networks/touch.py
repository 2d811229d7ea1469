"""Using a project in the real editor as a visitor does."""


def tap(editor, sprite):
    pose = editor.state()[sprite]
    stage = editor.page.locator('[class*="stage_stage_"] canvas').first
    stage.click(position={"x": 240 + pose["x"], "y": 180 - pose["y"]}, delay=80, force=True)


def answer(editor, typed):
    editor.page.locator('[class*="question_question-input"] input').fill(typed)
    editor.page.locator('button[class*="question_question-submit-button"]').click()
