spamm_add_layer(ON core)
