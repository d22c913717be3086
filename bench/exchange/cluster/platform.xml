<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <!-- A simulated core is as fast as the one that runs the simulation. -->
    <prop id="smpi/host-speed" value="1Gf"/>
    <!-- Shorter spells between MPI calls are mostly the simulator's own cache misses. -->
    <prop id="smpi/cpu-threshold" value="2e-5"/>
    <!-- The links behave as stated below, without the corrections for TCP on Ethernet. -->
    <prop id="smpi/bw-factor" value="0:1"/>
    <prop id="smpi/lat-factor" value="0:1"/>
    <prop id="network/weight-S" value="0"/>
    <prop id="network/crosstraffic" value="0"/>
    <!-- No send is buffered, which is the harder test, and simulates faster. -->
    <prop id="smpi/send-is-detached-thresh" value="0"/>
    <!-- The defaults make one rank talk to all. -->
    <prop id="smpi/allgather" value="bruck"/>
    <prop id="smpi/allreduce" value="rdb"/>
    <prop id="smpi/barrier" value="ompi_recursivedoubling"/>
    <prop id="smpi/reduce_scatter" value="mpich_rdb"/>
    <!-- smpi_waiting.cpp decides how long a poll takes. -->
    <prop id="smpi/test" value="0"/>
    <prop id="smpi/iprobe" value="0"/>
  </config>
  <!-- Nodes of 16 cores, each with one link of 100 Gbit/s to a switch that never blocks. -->
  <cluster id="cluster" prefix="node" suffix="" radical="0-255" core="16" speed="1Gf"
           bw="100Gbps" lat="1us" sharing_policy="SPLITDUPLEX"
           loopback_bw="5GBps" loopback_lat="0.3us"/>
</platform>
