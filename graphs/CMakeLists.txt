add_library(tilepipe_graphs OBJECT
  axis.c binding.c bundle.c chain.c check.c engine.c footprint.c grid.c label.c layout.c move.c
  order.c plain.c plan.c print.c region.c ring.c route.c scatter.c status.c store.c survey.c
  triangle.c)
tilepipe_configure(tilepipe_graphs)
tilepipe_optimize_across_files(tilepipe_graphs)
