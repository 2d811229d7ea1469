"""Axes and curves, drawn as SVG. Nothing here knows what they stand for.

| Module       | Job                                                        |
|--------------|------------------------------------------------------------|
| `ticks`      | The range of an axis, and the round numbers along it       |
| `canvas`     | Lines, shapes and words at given places                    |
| `axes`       | A labelled grid on a canvas, with curves and dots on it    |
| `data_chart` | Whole charts of measurements: lines, scatters, intervals   |
| `convert`    | SVG to PNG or PDF                                          |
"""
