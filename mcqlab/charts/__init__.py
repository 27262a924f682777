"""Results in, figures out. Plotly draws scatters, curves and heatmaps; Altair draws histograms and bars."""
