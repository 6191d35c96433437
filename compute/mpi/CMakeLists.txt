# It reaches other ranks through a Transport, so it builds without any MPI library.
spamm_add_layer(ON cpu)
