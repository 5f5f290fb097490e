# Figure 2 of Melo and Ribeiro, from the output of examples/cooperative/paper.c.
set terminal pngcairo size 760,420 font "sans,11"
set output ARG2
set xlabel "Cost of communicating"
set ylabel "Discounted return: mean and standard deviation"
set style fill transparent solid 0.15 noborder
rows = "< grep '^ *[0-9]' ".ARG1
plot rows using 1:($4-$5):($4+$5) with filledcurves lc "#0B5CAD" notitle, \
     rows using 1:($2-$3):($2+$3) with filledcurves lc "#C8321E" notitle, \
     rows using 1:4 with lines lw 2 lc "#0B5CAD" title "Non-cooperative", \
     rows using 1:2 with linespoints lw 2 pt 7 lc "#C8321E" title "Cooperative"
