#!/bin/sh
# Draws the tray's icons and the Windows one, which are committed. Needs ImageMagick. States differ in shape as well as colour.
set -eu
cd "$(dirname "$0")/../../backend/client/tray/icons"

icon() {
	name=$1 back=$2 line=$3 shape=$4
	shift 4
	convert -size 512x512 xc:none -fill "$back" -draw 'roundrectangle 16,16 496,496 112,112' \
		-fill none -stroke "$line" -strokewidth 52 -draw "stroke-linecap round stroke-linejoin round path '$shape'" \
		-stroke none "$@" -resize 64x64 -strip "PNG32:$name.png"
	convert "$name.png" -define icon:auto-resize=32,16 "$name.ico"
}

pulse='M 84,276 H 160 L 208,140 L 284,380 L 336,276 H 428'
icon beating '#14302f' '#7fe0bd' "$pulse"
icon attention '#14302f' '#7fe0bd' "$pulse" -fill '#ff7a50' -draw 'circle 400,112 400,4'
icon paused '#14302f' '#f2cf74' 'M 196,150 V 362 M 316,150 V 362'
icon stopped '#4a5252' '#c8cfcf' 'M 100,256 H 412'
convert ../../../build/appicon.png -define icon:auto-resize=64,48,32,16 ../../../build/package/windows.ico
