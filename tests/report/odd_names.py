"""Names in the diary of the `odd_home` fixture."""

MARKUP = "</script><img src=x onerror=window.ran=1>{{7*7}}'\"<!--"
PRIVATE = "Zebulon's secret stew"
